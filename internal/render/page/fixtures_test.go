package page

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/adapter"
	"github.com/dealverify/dealverify/checker/conformance"
	"github.com/dealverify/dealverify/checker/linearize"
	"github.com/dealverify/dealverify/internal/render/report"
	"github.com/dealverify/dealverify/internal/testkit/sample"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

const markup = `"><img src=x><script>x()</script>`

func record(messages ...protocol.Message) traces.Transcript {
	world := protocol.Init{Version: protocol.V03, Funds: map[string]int64{"C": 500}}
	return sample.Record(model.New(world), world, messages)
}

func replay(trace string, _ ...string) string { return report.Command("verify", "--trace", trace) }

func judged(t traces.Transcript) *Page {
	result := checker.Judge(t, checker.Options{})
	var tally checker.Tally
	tally.Add(result)
	r := report.New("the recorded replies", &tally, nil)
	if result.Failure != nil {
		r.Failures = append(r.Failures, report.NewFailure(result))
		r.Failures[0].Trace, r.Failures[0].Reproduce = "failing.jsonl", []string{replay("failing.jsonl")}
	}
	r.Conclude()
	p := New(r, replay)
	p.Command = "verify"
	return p
}

func failing(t *testing.T) *Page {
	all, err := traces.Load("../diagram/testdata/demo.jsonl", "")
	require.NoError(t, err)
	return judged(all[0])
}

// hostile has markup, a control character and a long word wherever a user's text can go.
func hostile() *Page {
	text := markup + "\x1b\u202e" + strings.Repeat("w", 200)
	transcript := record(protocol.Accept(markup, markup), protocol.Disclose(text, text, []string{markup}, nil))
	failure := report.Failure{
		Property: text, Text: text, Transcript: transcript, Story: []string{text}, Reproduce: []string{text}, Waiver: &checker.Waiver{Property: text},
		Differences: []checker.Difference{{Expected: text, Got: text}}, Fault: &protocol.Fault{Detail: text, Log: text},
		Violations: []checker.Violation{{Property: text, Text: text, Detail: text}},
	}
	facts := []Fact{{Label: "note", Text: text}}
	return &Page{
		Status: report.Fail, Summary: text, Facts: facts, Failures: []report.Failure{failure, failure},
		Cases:    []Case{{Name: text, Description: text, Status: report.Unknown, Expected: text, Got: text, Facts: facts, Transcript: transcript}},
		Coverage: newCoverage(checker.Evidence{Properties: map[string]string{text: checker.Held}, Closings: map[protocol.State]int{protocol.State(text): 1}}, nil),
	}
}

// raceOfSettles has two overlapping Settles that both pay. The first stops for the second.
func raceOfSettles(id string) traces.Transcript {
	messages := sample.Lump(protocol.V03, sample.Settled)
	for i, m := range messages {
		messages[i] = m.With("offer_id", protocol.String(id))
	}
	history := record(messages...)
	for i := range history.Steps {
		history.Steps[i].Call = &traces.Call{Start: int64(10 * (i + 1)), Return: int64(10*(i+1) + 5)}
	}
	first := &history.Steps[sample.Settled-1]
	second := *first
	second.Call = &traces.Call{Client: 1, Start: 61, Return: 62}
	first.Stops = []traces.Stop{{At: "ledger.go:23:2", Visit: 1, Until: 63}}
	history.Steps = append(history.Steps, second)
	return history
}

func ofHistory(t *testing.T, history traces.Transcript) *Page {
	result, err := linearize.Judge(t.Context(), history, checker.Options{})
	require.NoError(t, err)
	var tally checker.Tally
	var counts linearize.Counts
	result.AddTo(&tally)
	counts.Add(result)
	r := report.New("the recorded replies", &tally, nil)
	r.Concurrency = &counts
	if result.Failed() {
		r.Failures = append(r.Failures, report.HistoryFailure(result))
	}
	r.Conclude()
	p := New(r, replay)
	if p.Command = "verify linearize"; !result.Failed() {
		p.Transcript, p.Order = &history, result.Order(report.ShownCalls)
	}
	return p
}

func race(t *testing.T) *Page { return ofHistory(t, raceOfSettles(markup)) }

// unanswered passes, with a Tick that got no reply and never took effect.
func unanswered() traces.Transcript {
	history := record(protocol.Query(""), protocol.Query(""), protocol.Query(""))
	history.Steps[0].Call = &traces.Call{Start: 1, Return: 4}
	history.Steps[1] = traces.Step{Message: protocol.Tick(1), Call: &traces.Call{Client: 1, Start: 2}}
	history.Steps[2].Call = &traces.Call{Start: 5, Return: 6}
	return history
}

// weakness has a run of v0.2 in which a rejected message closes the deal.
func weakness(t *testing.T) *Page {
	const property = "rejection_is_harmless"
	world := protocol.Init{Version: protocol.V02}
	messages := sample.Lump(protocol.V02, sample.Settled)
	run := sample.Record(model.New(world), world, []protocol.Message{messages[0], messages[2]})
	result := checker.Judge(run, checker.Options{Demand: []string{property}})
	require.NotNil(t, result.Failure)
	r := &report.Report{Examples: []report.Example{{Status: checker.KnownWeakness, Failure: report.NewFailure(result)}}}
	r.Conclude()
	p := New(r, replay)
	p.Coverage = newCoverage(checker.Evidence{Properties: map[string]string{property: checker.KnownWeakness}}, nil)
	return p
}

// generous refunds one too many, and takes it out of what the deal is said to have paid.
type generous struct {
	*model.World
	extra int64
}

func (e *generous) Handle(m protocol.Message) protocol.Reply {
	r := e.World.Handle(m)
	for i, event := range r.Events {
		if event.Kind == protocol.TransferRefund {
			r.Events[i].Cash++
			e.extra++
		}
	}
	if r.View != nil && r.View.Paid > 0 {
		r.View.Paid -= e.extra
	}
	return r
}

// suite runs the published and extended cases whose ids match, on the generous engine.
func suite(t *testing.T, pattern string) *Page {
	chosen := regexp.MustCompile(pattern)
	cases := slices.DeleteFunc(everyCase(), func(c conformance.Case) bool { return !chosen.MatchString(c.ID) })
	target := &adapter.InProcess{New: func(world protocol.Init) protocol.Engine { return &generous{World: model.New(world)} }}
	results, err := conformance.Run(t.Context(), target, cases, nil)
	require.NoError(t, err)
	p := Suite(results, "a generous engine", func(id string) string { return report.Command("verify", "run-test-suite", "--run", id) })
	p.Command = "verify run-test-suite"
	return p
}

var loadCases = sync.OnceValue(func() []conformance.Case { return slices.Concat(conformance.Published(), conformance.Extended()) })

func everyCase() []conformance.Case { return slices.Clone(loadCases()) }

const someCases = `^SM-|^v0.3/(query|tick.agent|accept)`

func pages(t *testing.T) map[string]*Page {
	pool := record(sample.Pool(protocol.Accept("d", "X"), protocol.Query("d"), protocol.Tick(3))...)
	passing := judged(pool)
	passing.Transcript = &pool
	return map[string]*Page{
		"failure": failing(t), "pass": passing, "hostile": hostile(), "race": race(t), "study": study(),
		"unanswered": ofHistory(t, unanswered()), "weakness": weakness(t), "suite": suite(t, `^SM-01|^v0.3/query.closed_deal`),
		"comparison": comparison(t), "incentives": endlessGame(t),
		"cases": {Command: "verify battery", Status: report.Fail, Summary: "1 of 2 as expected", Cases: []Case{
			{Name: "pool", Status: report.Pass, Expected: "Closed:breach", Got: "Closed:breach", Transcript: pool},
			{Name: "happy", Status: report.Fail, Expected: "Closed:settled", Got: "Held", Transcript: record(sample.Lump(protocol.V03, sample.Held)...)},
		}},
	}
}

// shows is what a reader must find in each of the pages.
var shows = map[string][]string{
	"failure":    {model.Lookup("close.pays_earned_stage").Text, "Tick 1 fails here", "expected events d1: pay 1 from C1 got d1: refund 1 to C1", "C1: -1, held: 1", "Adjudicating"},
	"pass":       {"PASS", "rules reached", "Unchecked rules", "conservation", "never exercised", "Funds at the start: C 500"},
	"hostile":    {markup + `\x1b\u202e`},
	"race":       {"Calls 6 and 7 overlapped", "If call 6 took effect first, the reply to call 7 is wrong", "call 6 stops at ledger.go:23:2 call 7 runs to its end"},
	"unanswered": {"no reply, so it may still take effect", "A striped bar got no reply"},
	"comparison": {"DONE", "with earned: never", "breaks performer_is_paid, by earned", "before events pay 1 from C1 after refund 1 to C1"},
	"incentives": {"C gains 20", "never closes", "The last 3 messages can be repeated for ever"},
	"cases":      {"expected Closed:settled got Held", "expected Closed:breach got Closed:breach"},
}
