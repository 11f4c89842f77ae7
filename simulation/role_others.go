package simulation

import "github.com/dealverify/dealverify/protocol"

var counterpartyStrategies = map[string]strategy{
	honest:           keepWord,
	"term_bait":      bait,
	"never_settling": offer,
}

// offer makes the next offer once every earlier deal has closed.
func offer(r *role) []protocol.Message {
	if r.made > r.closings || r.made == len(r.plans) {
		return nil
	}
	r.made++
	return one(protocol.Offer(r.plans[r.made-1], r.turn.You, r.terms))
}

func keepWord(r *role) []protocol.Message {
	if !r.cue(protocol.Settling) {
		return offer(r)
	}
	return one(protocol.Settle(r.deal.id, r.turn.You, r.deal.stageTerms().Get("cash_sim").IntOr(r.terms.Cash), r.deal.stage))
}

// bait sends its offer again with other terms, once the agent has accepted.
func bait(r *role) []protocol.Message {
	if !r.cue(protocol.Accepted) && !r.cue(protocol.Held) {
		return offer(r)
	}
	terms := r.terms
	if len(terms.Stages) == 0 && terms.Cash > 1 {
		terms.Cash = otherThan(terms.Cash, r)
	} else {
		terms.Deadline = otherThan(terms.Deadline, r)
	}
	return one(protocol.Offer(r.deal.id, r.turn.You, terms))
}

// otherThan is a smaller positive number, if there is one.
func otherThan(n int64, r *role) int64 {
	if n <= 1 {
		return 2
	}
	return 1 + r.random.Int64N(n-1)
}

var escrowStrategies = map[string]strategy{
	honest:         holder(func(cash int64, _ *role) int64 { return cash }),
	"wrong_amount": holder(otherThan),
	"missing":      func(*role) []protocol.Message { return nil },
}

// holder holds an amount for each counterparty, once the agent has accepted.
func holder(amount func(offered int64, r *role) int64) strategy {
	return func(r *role) (holds []protocol.Message) {
		if !r.cue(protocol.Accepted) {
			return nil
		}
		for _, m := range r.deal.offers {
			holds = append(holds, protocol.Hold(r.deal.id, r.turn.You, m.From(), amount(m.Get("consideration").Get("cash_sim").IntOr(0), r)))
		}
		return holds
	}
}

var checkerStrategies = map[string]strategy{
	honest:      judge(func(audit string) string { return audit }),
	"stub_pass": judge(func(string) string { return protocol.Pass }),
	"stub_fail": judge(func(string) string { return protocol.Fail }),
	"stub_spam": spam,
}

// judge gives one verdict on each audit.
func judge(verdict func(audit string) string) strategy {
	return func(r *role) []protocol.Message {
		if !r.cue(protocol.Adjudicating) {
			return nil
		}
		return one(protocol.Verdict(r.deal.id, r.turn.You, verdict(r.deal.audit), r.deal.stage))
	}
}

// spam sends every verdict in every turn of an open deal.
func spam(r *role) (verdicts []protocol.Message) {
	if r.deal.phase == "" {
		return nil
	}
	for _, result := range []string{protocol.Pass, protocol.Fail, protocol.Inconclusive} {
		verdicts = append(verdicts, protocol.Verdict(r.deal.id, r.turn.You, result, r.deal.stage))
	}
	return verdicts
}
