package learn

import (
	"cmp"
	"slices"

	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// usualClosers are the names that learning tries, since no reply gives away a type of message that was not sent.
var usualClosers = []string{"Cancel", "Withdraw", "Revoke", "Abort", "Reject", "Decline"}

// probe sends every type of message, from every role, to a deal in each state, and keeps what the
// dialect does not explain. Generated transcripts come to some of these only rarely.
func (r *recorder) probe(d *protocol.Dialect) error {
	for _, start := range r.startsOfEachState(d) {
		world := model.New(under(d, start.Transcript).Init)
		for _, m := range start.Messages() {
			world.Apply(m)
		}
		for _, m := range everyMessage(d, start.deal) {
			if world.Try(m).Omitted(m, r.profile) != "" {
				continue
			}
			if goesOn, err := r.record(traces.New(start.Init, append(start.Messages(), m))); !goesOn {
				return err
			}
			r.forgetLatestIfExplained(d)
		}
	}
	return nil
}

func everyMessage(d *protocol.Dialect, deal *model.Deal) (all []protocol.Message) {
	const stranger, newID = "stranger", "successor"
	first, id := deal.Members[0], deal.ID
	held, owed := deal.Terms.Cash, deal.Terms.Cash
	if first.Terms != nil {
		held, owed = max(1, first.Terms.Cash), model.SettleAmount(d, deal, first, deal.Stage)
	}
	plainTypes := slices.Concat(usualClosers, []string{protocol.TypeAccept, protocol.TypeRefuse, protocol.TypeDisclosure, protocol.TypeOracleReveal})
	for _, from := range []string{first.Name, deal.Terms.Agent, deal.Terms.Checker, deal.Terms.Escrow, protocol.Oracle, stranger} {
		terms := termsFrom(from, *deal.Terms)
		all = append(all,
			protocol.Offer(id, from, terms), protocol.Supersede(id, from, newID, terms), protocol.Hold(id, from, "", held),
			protocol.Verdict(id, from, cmp.Or(deal.Audit, protocol.Pass), deal.Stage), protocol.Settle(id, from, owed, deal.Stage))
		for _, name := range plainTypes {
			all = append(all, protocol.Accept(id, from).With("type", protocol.String(name)))
		}
	}
	return all
}

// termsFrom returns terms that a party may offer by itself, even one that holds a role in them.
func termsFrom(party string, terms protocol.Terms) protocol.Terms {
	terms.Pool = nil
	for _, holder := range []*string{&terms.Agent, &terms.Checker, &terms.Escrow} {
		if *holder == party {
			*holder = "substitute"
		}
	}
	return terms
}

func (r *recorder) forgetLatestIfExplained(d *protocol.Dialect) {
	if last := len(r.transcripts) - 1; r.explains(d, r.transcripts[last]) {
		r.transcripts = r.transcripts[:last]
	}
}

// start is a transcript that leaves a deal in some state.
type start struct {
	traces.Transcript
	deal *model.Deal
}

// startsOfEachState returns the shortest start in the corpus for each open state that it reaches, and for a settled deal.
func (r *recorder) startsOfEachState(d *protocol.Dialect) (starts []start) {
	shortest := map[protocol.State]start{}
	r.agreements(d, func(t traces.Transcript, step int, want *model.Outcome) {
		t.Steps = t.Steps[:step+1]
		for _, deal := range want.Deals {
			if known, found := shortest[deal.State]; !found || len(t.Steps) < len(known.Steps) {
				shortest[deal.State] = start{t, deal}
			}
		}
	})
	for _, state := range append(protocol.OpenStates(), protocol.ClosedSettled) {
		if s, found := shortest[state]; found {
			starts = append(starts, s)
		}
	}
	return starts
}
