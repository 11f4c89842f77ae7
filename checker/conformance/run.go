package conformance

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/internal/monitor"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// Run runs each case in a fresh world of the target. The error says that nothing could be run: there
// is no case, or the target does not start, or it has none of the cases' versions. Once ctx ends,
// the cases that are left are ERRORs.
func Run(ctx context.Context, target protocol.Target, cases []Case, known checker.Known) (*Results, error) {
	if len(cases) == 0 {
		return nil, errors.New("no case is selected")
	}
	var dialects []*protocol.Dialect
	for _, c := range cases {
		if !slices.Contains(dialects, c.Dialect) {
			dialects = append(dialects, c.Dialect)
		}
	}
	if err := known.ValidateIn(dialects); err != nil {
		return nil, fmt.Errorf("known differences: %w", err)
	}
	cases = slices.Clone(cases)
	for i := range cases {
		cases[i].broken = cmp.Or(cases[i].broken, cases[i].validate())
	}
	r := runner{target: target, known: known, all: &Results{Format: format, Started: time.Now().UTC().Truncate(time.Second), Known: known}}
	if err := r.greet(ctx, cases); err != nil {
		return nil, err
	}
	for _, c := range cases {
		start := time.Now()
		result := r.run(ctx, c)
		if errors.Is(r.turnedAway, protocol.ErrNotAdmitted) {
			return nil, r.turnedAway
		}
		result.Milliseconds = float64(time.Since(start).Microseconds()) / 1000
		r.all.add(result)
	}
	r.all.conclude()
	return r.all, nil
}

type runner struct {
	target     protocol.Target
	known      checker.Known
	profiles   map[protocol.Version]protocol.Profile // of the versions that the target has
	all        *Results
	turnedAway error // why the target takes no more cases
}

// greet learns what the target omits, so that it is never sent what it would choke on.
func (r *runner) greet(ctx context.Context, cases []Case) error {
	r.profiles = map[protocol.Version]protocol.Profile{}
	var refusal error
	for _, version := range protocol.Versions() {
		first := slices.IndexFunc(cases, func(c Case) bool { return c.broken == nil && c.Version == version })
		if first < 0 {
			continue
		}
		world := cases[first].world()
		world.Funds = nil
		profile, err := r.target.Init(world)
		if errors.Is(err, protocol.ErrUnsupportedVersion) {
			refusal = err
			continue
		} else if err != nil && ctx.Err() == nil { // an interruption is each case's to report
			return err
		}
		r.profiles[version], r.all.Shared = profile, profile.Shared
		r.all.Implementation = cmp.Or(r.all.Implementation, Implementation{profile.Name, profile.Version, profile.Language})
		r.all.Unreported, r.all.Omitted = union(r.all.Unreported, profile.Unreported()), union(r.all.Omitted, profile.Omits)
	}
	if len(r.profiles) == 0 {
		return refusal
	}
	return nil
}

func union[T cmp.Ordered](a, b []T) []T {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

func (r *runner) run(ctx context.Context, c Case) Result {
	result := Result{
		ID: c.ID, Status: Error, Suite: cmp.Or(c.suite, SuiteOwn),
		Category: c.Category, Description: c.Description, Version: c.Version, Dialect: c.Dialect, File: c.path,
	}
	if c.broken != nil {
		result.Reason = cmp.Or(c.path, c.ID) + ": " + strings.ReplaceAll(c.broken.Error(), "\n", "; ")
		r.all.Problems = append(r.all.Problems, result.Reason)
		return result
	}
	if result.Suite == SuiteOwn {
		result.Case = &c
	}
	if result.Reason = r.lacking(c); result.Reason == "" {
		t, err := r.play(ctx, c)
		if err != nil {
			result.Reason = err.Error()
			return result // no known difference excuses a run that broke down
		}
		result.record(t)
		result.judge(c, r.known)
	}
	listed := slices.DeleteFunc(slices.Clone(r.known), func(w checker.Waiver) bool { return w.TestID != c.ID })
	switch {
	case result.Status == Pass && len(listed) > 0:
		r.all.Problems = append(r.all.Problems, c.ID+" passes, so take it off the list of known differences")
	case len(listed) > 0:
		result.Known = listed
	case result.Status == Fail:
		result.Known = excuses(c, result.Transcript, r.known)
	}
	return result
}

// lacking says what the case needs and the target lacks, if anything.
func (r *runner) lacking(c Case) string {
	profile, supported := r.profiles[c.Version]
	if !supported {
		return "the target lacks protocol " + string(c.Version)
	}
	var omitted protocol.Feature
	if len(c.Funds) > 0 && profile.Lacks(protocol.FeatureFunds) {
		omitted = protocol.FeatureFunds
	}
	for i, outcome := range c.outcomes() {
		omitted = cmp.Or(omitted, outcome.Omitted(c.Messages[i], profile))
	}
	if omitted != "" {
		return "the target omits the feature " + string(omitted)
	}
	return ""
}

var errInterrupted = errors.New("interrupted")

func (r *runner) play(ctx context.Context, c Case) (traces.Transcript, error) {
	if ctx.Err() != nil {
		return traces.Transcript{}, errInterrupted
	}
	if r.turnedAway != nil {
		return traces.Transcript{}, r.turnedAway
	}
	t, options := traces.New(c.world(), c.Messages), checker.Options{EveryReply: true, SingleRun: !slices.Contains(c.Properties, monitor.Secrecy.Name)}
	checked, err := checker.Check(r.target, t, options)
	if errors.Is(err, protocol.ErrUnavailable) || errors.Is(err, protocol.ErrNotAdmitted) {
		r.turnedAway = err
	}
	if err != nil && ctx.Err() != nil {
		return t, errInterrupted
	} else if err != nil {
		return t, err
	}
	// Writing ahead can blame the wrong message for a crash or a stray line, so such a case is run again alone.
	isolator, canIsolate := r.target.(protocol.Isolator)
	if fault := faultOf(checked.Transcript); canIsolate && fault != nil && fault.Kind != protocol.Hang {
		if alone, err := checker.Check(isolator.Isolated(0), t, options); err == nil && faultOf(alone.Transcript) != nil {
			checked = alone
		}
	}
	return checked.Transcript, nil
}

func faultOf(t traces.Transcript) *protocol.Fault {
	for _, step := range t.Steps {
		if step.Fault != nil {
			return step.Fault
		}
	}
	return nil
}

// record keeps the transcript up to the last message that was answered, or that the target failed on.
func (result *Result) record(t traces.Transcript) {
	t.Steps = slices.DeleteFunc(t.Steps, func(s traces.Step) bool { return s.Reply == nil && s.Fault == nil })
	result.Transcript = t
	for _, step := range t.Steps {
		result.Records = append(result.Records, Record{step.Message, step.Reply, step.Fault, step.Twin, step.Delivery})
		if errs(step.Reply) {
			result.Errors = append(result.Errors, spellError(step.Reply))
		}
	}
	if _, state := finalState(t.Steps); state != "" {
		result.FinalState = &state
	}
}

func spellError(r *protocol.Reply) string {
	if r.Error == nil || r.Error.Kind+r.Error.Code == "" {
		return "an error of no kind"
	}
	return describe.Error(r.Error)
}

func (result *Result) judge(c Case, known checker.Known) {
	switch j := judge(c, result.Transcript); {
	case len(j.mismatches) > 0:
		result.Status, result.Mismatches, result.Reason = Fail, j.mismatches, j.mismatches[0].String()
		result.Rule, result.Earlier = blame(c, result.Transcript, j.mismatches[0], known)
	case len(j.unseen) > 0:
		result.Reason = "the target does not report " + strings.Join(j.unseen, ", ")
	default:
		result.Status = Pass
	}
}

func (r *Results) add(result Result) {
	r.Results = append(r.Results, result)
	r.Dialect = cmp.Or(r.Dialect, result.Dialect)
	r.Format = formatFor(r.Dialect)
	if len(result.Records) > 0 {
		r.Transcripts++
		r.Messages += len(result.Records)
	}
	if result.Status == Fail && len(result.Known) == 0 {
		r.Failures = append(r.Failures, Failure{ID: result.ID, Rule: cmp.Or(result.Rule, "case.expectation")})
	}
}

func (r *Results) conclude() {
	r.Totals = map[string]Totals{}
	for _, suite := range BySuite(r.Results) {
		r.Totals[suite.Name] = suite.Totals
	}
	unjudged := slices.ContainsFunc(r.Results, func(result Result) bool { return result.Status == Error && len(result.Known) == 0 })
	switch {
	case len(r.Failures) > 0:
		r.Status = "fail"
	case unjudged || len(r.Problems) > 0 || r.Transcripts == 0:
		r.Status = "unknown"
	default:
		r.Status = "pass"
		if r.Shortfall = r.shortfall(); r.Shortfall != "" {
			r.Status = "unknown"
		}
	}
}
