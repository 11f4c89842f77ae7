package conformance

import (
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/internal/monitor"
	"github.com/dealverify/dealverify/protocol"
)

func throughAFile(t *testing.T, r *Results) *Results {
	t.Helper()
	file, err := json.Marshal(r)
	require.NoError(t, err)
	read, err := ParseResults(file)
	require.NoError(t, err)
	return read
}

// forge makes a PASS of each result, and mends all that is derived from the statuses.
func forge(r *Results) {
	results := r.Results
	r.Results, r.Failures, r.Transcripts, r.Messages = nil, nil, 0, 0
	for _, result := range results {
		result.Status, result.Reason, result.Rule, result.Mismatches, result.Known = Pass, "", "", nil, nil
		r.add(result)
	}
	r.conclude()
}

// reporting is a target that reports less in v0.2, or in both versions.
type reporting struct {
	protocol.Target
	fields   []protocol.ReplyField
	versions []protocol.Version
}

func (r reporting) Init(world protocol.Init) (protocol.Profile, error) {
	profile, err := r.Target.Init(world)
	if slices.Contains(r.versions, world.Version) {
		profile.Reports = r.fields
	}
	return profile, err
}

func asOwn(cases []Case) []Case {
	for i := range cases {
		cases[i].suite = ""
	}
	return cases
}

func TestReviewAcceptsWhatRunWroteAndNoForgedPass(t *testing.T) {
	cases := slices.Concat(Published(), asOwn(Published()))
	for every := range slices.Chunk(Extended(), 9) {
		cases = append(cases, every[0])
	}
	for name, target := range map[string]protocol.Target{
		"right":             target(nil),
		"wrong state":       target(at(2, func(r *protocol.Reply) { r.State = protocol.Held })),
		"no events":         target(func(_ int, _ protocol.Message, r *protocol.Reply) { r.Events = nil }),
		"crash":             target(at(3, func(*protocol.Reply) { panic("oops") })),
		"reports only ok":   reporting{target(nil), []protocol.ReplyField{}, protocol.Versions()},
		"reports less once": reporting{target(nil), []protocol.ReplyField{protocol.FieldState}, []protocol.Version{protocol.V02}},
	} {
		r := throughAFile(t, runAll(t, target, cases))
		require.Zero(t, r.Review(), name)
		failed := len(withStatus(r, Fail))
		assert.Equal(t, failed == 0, name == "right" || strings.HasPrefix(name, "reports"), name)
		if failed > 0 {
			forge(r)
			assert.Len(t, r.Review().Contradictions, failed, name)
		}
	}
}

func TestReviewSeesTheSecondRun(t *testing.T) {
	c := published(t, "SM-01")
	c.suite, c.Properties = "", []string{monitor.Secrecy.Name}
	c.Messages[0] = c.Messages[0].With("deceptive_alt", protocol.Bool(true))
	leaky := target(func(_ int, m protocol.Message, r *protocol.Reply) {
		if m.Type() == protocol.TypeOffer && !m.Has("deceptive_alt") {
			r.To = append(r.To[:len(r.To):len(r.To)], "K")
		}
	})
	r := throughAFile(t, runAll(t, leaky, []Case{c}))
	require.Equal(t, Fail, r.Results[0].Status)
	withoutIt := throughAFile(t, r)
	for i := range withoutIt.Results[0].Records {
		withoutIt.Results[0].Records[i].Twin = nil
	}
	assert.Zero(t, withoutIt.Review())
	forge(r)
	assert.Contains(t, strings.Join(r.Review().Contradictions, ""), monitor.Secrecy.Name)
}

func TestReviewNamesWhatWasEdited(t *testing.T) {
	written := runAll(t, target(at(6, func(r *protocol.Reply) { r.OK = false })), []Case{published(t, "SM-01"), published(t, "MV-01")})
	require.Equal(t, []string{"SM-01"}, withStatus(written, Fail))
	for want, edit := range map[string]func(r *Results, failed, passed *Result){
		"SM-01 is listed as PASS, but its transcript gives FAIL: message 6": func(_ *Results, failed, _ *Result) { failed.Status = Pass },
		"SM-01 is listed as ERROR, but its transcript gives FAIL":           func(_ *Results, failed, _ *Result) { failed.Status = Error },
		"SM-01 is listed as ERROR, but it has a mismatch":                   func(_ *Results, failed, _ *Result) { failed.Status, failed.Records = Error, nil },
		"MV-01 is listed as FAIL, but its transcript passes":                func(_ *Results, _, passed *Result) { passed.Status = Fail },
		"MV-01 is listed as PASS, but its transcript is empty":              func(_ *Results, _, passed *Result) { passed.Records = nil },
		"its transcript has 5 of the case's":                                func(r *Results, failed, _ *Result) { failed.Records = failed.Records[:5]; forge(r) },
		"its transcript has other messages than the case":                   func(r *Results, failed, passed *Result) { failed.Records = passed.Records; forge(r) },
		"a message of its transcript has no reply":                          func(r *Results, failed, _ *Result) { failed.Records[5].Reply = nil; forge(r) },
		"its transcript gives ERROR: the target does not report":            func(r *Results, _, _ *Result) { r.Unreported = []protocol.ReplyField{protocol.FieldErrorKind} },
		"no published case has that id":                                     func(_ *Results, _, passed *Result) { passed.ID = "SM-99" },
		"its actual_final_state is not":                                     func(_ *Results, failed, _ *Result) { failed.FinalState = nil },
		"its actual_errors are not":                                         func(_ *Results, failed, _ *Result) { failed.Errors = nil },
		"it has a reason why it is none":                                    func(_ *Results, _, passed *Result) { passed.Reason = "why" },
		"totals: they are not":                                              func(r *Results, _, _ *Result) { r.Results = r.Results[1:] },
		"it counts 0 messages":                                              func(r *Results, _, _ *Result) { r.Messages = 0 },
		"failures: they are not":                                            func(r *Results, _, _ *Result) { r.Failures = nil },
		`status: it is "pass", although SM-01 fails`:                        func(r *Results, _, _ *Result) { r.Status = "pass" },
	} {
		r := throughAFile(t, written)
		edit(r, &r.Results[0], &r.Results[1])
		assert.Contains(t, strings.Join(r.Review().Contradictions, "\n"), want)
	}
}

func TestAPassThatCannotBeJudgedAgainIsUnconfirmed(t *testing.T) {
	bare, err := ParseResults([]byte(`{"results":[{"test_id":"SM-01","status":"PASS"},{"test_id":"SM-02","status":"FAIL"}]}`))
	require.NoError(t, err)
	assert.Equal(t, Review{Unconfirmed: []string{"SM-01"}}, bare.Review())

	// Without its case, one's own result is held to the rules.
	r := throughAFile(t, runAll(t, target(at(6, func(r *protocol.Reply) { r.OK = false })), asOwn([]Case{published(t, "SM-01"), published(t, "MV-01")})))
	r.Results[0].Case, r.Results[1].Case = nil, nil
	assert.Zero(t, r.Review())
	forge(r)
	assert.Equal(t, Review{Unconfirmed: []string{"SM-01"}}, r.Review())
}
