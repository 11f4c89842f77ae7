package report_test

import (
	"bytes"
	"encoding/json"
	"math/bits"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/shrink"
	"github.com/dealverify/dealverify/internal/render/report"
	"github.com/dealverify/dealverify/internal/testkit/sample"
	"github.com/dealverify/dealverify/internal/testkit/testenv"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

var world = protocol.Init{Version: protocol.V03, Funds: map[string]int64{"C": 150}}

func record(messages []protocol.Message) traces.Transcript {
	return sample.Record(model.New(world), world, messages)
}

func stingy() *checker.Result {
	t := record(sample.Lump(protocol.V03, sample.Settling, protocol.Tick(3)))
	t.Steps[5].Reply.Events[0].Kind = protocol.TransferRefund
	return checker.Judge(t, checker.Options{})
}

func render(r *report.Report) string {
	var text report.Text
	r.Conclude()
	text.Report(r)
	return text.String()
}

func TestAFailureSaysWhatToFix(t *testing.T) {
	failure := report.Shrunk(&shrink.Counterexample{Result: stingy(), From: 31, Minimal: true}, "Found")
	failure.Reproduce = []string{"verify --trace failing.jsonl"}
	var text report.Text
	text.Failure(failure)
	assert.Equal(t, `FAIL  close.pays_earned_stage (v0.3, completion)
      A deal that closes in Settling pays the stage that was earned.

     funds: C 150
  1  C  Offer d, 100 cash  Offered
          item i: artifact_present(name: "log"); expires 5, deadline 3
  2  A  Accept d           Accepted
  3  E  EscrowHold d, 100  Held          hold 100 from C
  4  A  Disclosure d       Adjudicating  audit pass (i pass)
          artifacts: [{name: "log", content: "x"}]
  5  K  Verdict d, pass    Settling
  6     Tick 3
       expected  d: pay 100 from C
       got       d: refund 100 to C
       breaks    performer_is_paid: stage 1 of d passed its audit, and the deal closed without C
                 paying it

Found and shrunk from 31 messages. No message can be removed, nor any two.
Reproduce: verify --trace failing.jsonl
If this is deliberate, list it in a --known file: [{"rule":"close.pays_earned_stage","reason":"…","fields":["events"]}]
`, text.String())
}

func TestACounterexampleStatesItsStrength(t *testing.T) {
	for want, c := range map[string]shrink.Counterexample{
		"it may not be minimal":       {},
		"as far as retries show":      {Minimal: true, Flaky: true},
		"never in the replays":        {Flaky: true, Once: true},
		"after an earlier transcript": {Minimal: true, Earlier: &traces.Transcript{}},
	} {
		c.Result = stingy()
		assert.Contains(t, strings.Join(report.Shrunk(&c, "Found").Story, " "), want)
	}
}

func TestAPassSaysWhatWasNotChecked(t *testing.T) {
	transcript := record(sample.Lump(protocol.V03, sample.Settled))
	transcript.Profile = protocol.Profile{Reports: []protocol.ReplyField{"state", "error.kind", "error.code"}, Omits: []protocol.Feature{"pool"}}
	var tally checker.Tally
	tally.Add(checker.Judge(transcript, checker.Options{PropertiesOnly: true}))
	r := report.New("the replies", &tally, checker.Known{{Rule: "hold.funds"}})
	text := strings.Join(strings.Fields(render(r)), " ")
	for _, want := range []string{
		"PASS 1 transcript, 6 messages", "judged the replies, v0.3", "no reply was compared", "unobservable on this target: conservation",
		"waived hold.funds×0", "not checked the reply fields events, to, view", "the features pool",
	} {
		assert.Contains(t, text, want)
	}
	r.Incomplete = "interrupted"
	assert.Regexp(t, `(?s)^UNKNOWN.*cut short +interrupted`, render(r))
	r.Failures = []report.Failure{report.NewFailure(stingy())}
	assert.Equal(t, report.Fail, r.Conclude())
}

func TestTheDetailOfAPassIsForVerbose(t *testing.T) {
	var tally checker.Tally
	tally.Add(checker.Judge(record(sample.Lump(protocol.V03, sample.Settled)), checker.Options{}))
	r := report.New("the replies", &tally, nil)
	r.Moves = map[string]int{"advance": 5}
	brief, verbose := render(r), report.Text{Verbose: true}
	verbose.Report(r)
	assert.Contains(t, brief, "--verbose names the others")
	for _, detail := range append([]string{"closed as   settled×1", "advance×5"}, r.Unreached...) {
		assert.NotContains(t, brief, detail)
		assert.Contains(t, verbose.String(), detail)
	}
	r.Unreached = []string{"hold.funds"}
	assert.Contains(t, render(r), "unchecked: hold.funds\n", "a few are named")
}

func TestALongTranscriptShowsItsEnd(t *testing.T) {
	var text report.Text
	messages := slices.Repeat([]protocol.Message{protocol.Query("")}, 1000)
	for i := range messages {
		if bits.OnesCount(uint(i))%2 == 0 { // an order in which no block comes three times running
			messages[i] = protocol.Tick(1)
		}
	}
	text.Transcript(record(messages), false)
	assert.Contains(t, text.String(), "… 960 earlier messages\n 961 ")
	assert.Equal(t, 42, strings.Count(text.String(), "\n"))
}

func TestUsersTextStaysText(t *testing.T) {
	const hostile = "\x1b[2J\r\a\u009b\u202e\xff"
	quoted := protocol.String(hostile).String()
	fill := func(text string) string { return strings.ReplaceAll(text, "X", quoted) }
	transcript := record([]protocol.Message{sample.JSON(fill(`{"type":X,"from":X,"offer_id":X,X:[X]}`))})
	transcript.Init.Funds = map[string]int64{hostile: 1}
	transcript.Steps[0].Reply = sample.Forge(transcript.Steps[0].Reply, fill(`{"state":X,"to":[X,[X]],"error":{"kind":X,"code":X},
		"view":{"now":X,"net":{X:1}},"events":[{"type":"Transfer","offer_id":X,"kind":"pay","payer":X,"cash_sim":1},{"type":X}]}`))
	r := &report.Report{Judged: hostile, Incomplete: hostile, Notes: []string{hostile}}
	r.Failures = append(r.Failures, report.NewFailure(checker.Judge(transcript, checker.Options{})))
	transcript.Steps[0].Fault = &protocol.Fault{Kind: hostile, Detail: hostile, Log: hostile}
	r.Failures = append(r.Failures, report.NewFailure(checker.Judge(transcript, checker.Options{})))

	text := render(r)
	assert.False(t, strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) }), "%q", text)
	var encoded bytes.Buffer
	require.NoError(t, report.WriteJSON(&encoded, r))
	assert.True(t, json.Valid(encoded.Bytes()))
}

func TestColourIsAskedFor(t *testing.T) {
	assert.Equal(t, "FAIL", new(report.Text).Badge(report.Fail))
	assert.Equal(t, "\x1b[1;31mFAIL\x1b[0m", (&report.Text{Colour: true}).Badge(report.Fail))
}

func TestACommandWorksAsPasted(t *testing.T) {
	assert.Equal(t, "verify --target 'python3 a.py'", report.Command("verify", "--target", "python3 a.py"))
	testenv.Tool(t, "bash")
	words := []string{"", "it's", "$HOME `x` \\ \"", "~", "*", "#", "!!", "{a,b}", "é", "a\n'\\\x1b7\xff"}
	command := report.Command(append([]string{"printf", "%s|"}, words...)...)
	assert.NotContains(t, command, "\x1b")
	printed, err := exec.Command("bash", "-c", command).Output()
	require.NoError(t, err)
	assert.Equal(t, strings.Join(words, "|")+"|", string(printed))
}
