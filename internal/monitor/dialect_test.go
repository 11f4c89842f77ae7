package monitor_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/internal/monitor"
	"github.com/dealverify/dealverify/internal/testkit/crosscheck"
	"github.com/dealverify/dealverify/internal/testkit/sample"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

type dealStage struct {
	deal  string
	stage int
}

// truth judges the properties from inside the model, where the monitors may not look.
type truth struct {
	world          *model.World
	passed, latest map[dealStage]bool // whether any audit of the stage passed, and whether its latest did
	broken         map[string]bool
}

func (tr *truth) applied(o *model.Outcome, ids ...string) bool {
	return slices.ContainsFunc(ids, func(id string) bool { return o.Rules.Has(model.Lookup(id)) })
}

func (tr *truth) send(m protocol.Message) *model.Outcome {
	o := tr.world.Try(m)
	for _, after := range o.Deals {
		before := tr.world.Deal(after.ID)
		if before == nil {
			continue
		}
		showsChange := before.State != after.State || len(o.Reply.Events) > 0
		tr.note("outsiders_are_powerless", m.Type() != protocol.TypeTick && before.Role(m.From()) == "" && showsChange)
		tr.note("rejection_is_harmless", tr.applied(o, "reject.closes_deal"))
		if tr.applied(o, "disclosure.adds_evidence") {
			current := dealStage{after.ID, after.Stage}
			tr.latest[current] = after.Audit == protocol.Pass
			tr.passed[current] = tr.passed[current] || tr.latest[current]
		}
		tr.judgePayments(o, before, after)
	}
	tr.world.Commit(o)
	for _, d := range tr.world.Deals() {
		closesAt, _ := model.ClosesAt(tr.world.Dialect(), d)
		tr.note("deals_end", !d.State.Closed() && closesAt <= tr.world.Now())
	}
	return o
}

func (tr *truth) judgePayments(o *model.Outcome, before, after *model.Deal) {
	for i, member := range after.Members {
		var paid []int
		if member.Paid > before.Members[i].Paid {
			paid = tr.stagesPaid(o, before, member, member.Paid-before.Members[i].Paid)
		}
		for _, stage := range paid {
			tr.note("only_performers_are_paid", !tr.latest[dealStage{after.ID, stage}])
		}
		isOwed := tr.passed[dealStage{after.ID, before.Stage}] && before.Members[i].Held > 0 && !tr.applied(o, "settle.closes")
		tr.note("performer_is_paid", after.State.Closed() && isOwed && !slices.Contains(paid, before.Stage))
	}
}

// stagesPaid is the current stage, unless the close pays every passed one. The cash then says whether that was among them.
func (tr *truth) stagesPaid(o *model.Outcome, d *model.Deal, member model.Member, cash int64) (stages []int) {
	for later := *d; later.Stage < d.Stages() && !tr.applied(o, "settle.pays") && tr.world.Dialect().Earned == protocol.EarnedEveryPassed; {
		later.Stage++
		fallsShort := func(item protocol.Item) bool { return d.Evidence.JudgeIn(tr.world.Dialect(), item) != protocol.Pass }
		if !slices.ContainsFunc(later.StageItems(), fallsShort) {
			stages = append(stages, later.Stage)
			cash -= member.Owes(later.Stage)
		}
	}
	if cash > 0 {
		stages = append(stages, d.Stage)
	}
	return stages
}

func (tr *truth) note(property string, isBroken bool) {
	if isBroken {
		tr.broken[property] = true
	}
}

// verdicts returns what the model and what the monitors hold to be broken. The monitors get to see each deal after each message to it.
func verdicts(world protocol.Init, run messages) (inTruth, seen []string, details []string) {
	tr := truth{model.New(world), map[dealStage]bool{}, map[dealStage]bool{}, map[string]bool{}}
	book, found := monitor.New(world, protocol.Profile{}), map[string]bool{}
	observe := func(m protocol.Message) *model.Outcome {
		o := tr.send(m)
		for _, v := range book.Observe(m, &o.Reply) {
			found[v.Property.Name] = true
			details = append(details, v.Detail)
		}
		return o
	}
	for _, m := range run {
		observe(m)
		for _, id := range []string{m.OfferID(), m.Get("new_offer_id").Text()} {
			if tr.world.Deal(id) != nil {
				observe(protocol.Query(id))
			}
		}
	}
	return slices.Sorted(maps.Keys(tr.broken)), slices.Sorted(maps.Keys(found)), details
}

func TestTheMonitorsAreRightInEveryDialect(t *testing.T) {
	const runs = 5
	broken := map[string]bool{}
	for seed := range sample.DrawnDialects {
		for run := range uint64(runs) {
			inTruth, seen, details := verdicts(crosscheck.Generate(sample.Dialect(seed), uint64(seed), run))
			require.Equal(t, inTruth, seen, "dialect %d, run %d: %s", seed, run, details)
			for _, name := range seen {
				broken[name] = true
			}
		}
	}
	assert.Len(t, broken, 5, "each property that an option can break")
}

func TestAClosePaysEveryPassedStageOnce(t *testing.T) {
	world := sample.ParseDialect(`{"earned":"every_passed", "captured_verdict":"followed", "evidence":"latest"}`).Init()
	held := sample.Stage()[:sample.Held:sample.Held]
	both := protocol.Disclose("d", "A", []string{"done"}, []protocol.Artifact{{Name: "log", Content: "x"}})
	second := protocol.Disclose("d", "A", []string{"done"}, nil)
	again := protocol.Verdict("d", "K", protocol.Inconclusive, 1)
	for _, c := range []struct {
		run  messages
		want []string
	}{
		{messages{both}, []string{"stage 2 of d is paid, and has had no audit"}},
		{messages{second}, []string{"stage 2 of d is paid, and has had no audit"}},
		{messages{sample.Log("x"), again, second}, []string{
			"stage 1 of d passed its audit, and the deal closed without C paying it", "stage 2 of d is paid, and has had no audit",
		}},
	} {
		_, _, details := verdicts(world, slices.Concat(held, c.run, messages{protocol.Tick(9)}))
		assert.Equal(t, c.want, details)
	}

	book, reference := monitor.New(world, protocol.Profile{}), model.New(world)
	for _, m := range append(held, both) {
		book.Observe(m, &reference.Apply(m).Reply)
	}
	twice := sample.Forge(&reference.Apply(protocol.Tick(9)).Reply, events(pay(30), pay(30), refund(40), breach))
	violations := book.Observe(protocol.Tick(9), twice)
	require.NotEmpty(t, violations)
	assert.Equal(t, "terms_bind", violations[0].Property.Name)
}
