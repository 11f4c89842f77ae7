// Package simulation plays scenarios of the commitment protocol against any
// implementation, with scripted roles or an outside [Agent], and keeps receipts.
//
// [Load] reads a [Scenario], [Run] plays it, [Result.Save] writes its bundle, and
// [Validate] replays a bundle. A [Battery] sums many results up.
package simulation

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/internal/llm"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// ErrUnsupported says that the target lacks a version or a feature that the run needs.
var ErrUnsupported = errors.New("the target can't run the scenario")

// Config says what a scenario is played against, and by whom.
type Config struct {
	Target protocol.Target
	// Agent starts an outside agent. If it is nil, the scenario's strategy plays.
	Agent func(context.Context) (Agent, error)
	// Role is the one that it plays: agent, the default; counterparty, for the first; escrow; checker; or a party's name.
	Role string
	// Prompt is the template of a language model's instructions; see [Config.WithModel].
	Prompt string
	// Lost is a run of the same scenario, seed and agent that ended in an error. A [Command] or a model goes on from
	// its last good turn: starting over would favour the outcomes that take few turns.
	Lost *Result
	// Known lists the target's deliberate differences from the rules.
	Known checker.Known
	// TargetName and AgentName go into the receipts.
	TargetName, AgentName string
}

// Status is the judgement of one run.
type Status string

// The statuses.
const (
	Pass     Status = "pass"     // the outcome is the expected one
	Fail     Status = "fail"     // it is not, or the target broke a rule or gave no reply
	Measured Status = "measured" // an outside agent played, nothing was expected, or the dialect changes the outcome
	Errored  Status = "error"    // the outside agent crashed, hung or gave no answer that could be read
)

// Result is one run.
type Result struct {
	Name     string            `json:"scenario"`
	Version  protocol.Version  `json:"protocol_version"`
	Dialect  *protocol.Dialect `json:"dialect,omitempty"` // nil for the version's own rules
	Seed     int64             `json:"seed"`
	Variant  map[string]string `json:"variant,omitempty"` // the level that the seed drew of each of the scenario's factors
	Agent    string            `json:"agent,omitempty"`   // the outside agent's name; runs are tallied by it
	Party    string            `json:"party,omitempty"`   // whom it played, if not A
	Status   Status            `json:"status"`
	Expected Expectation       `json:"expected"`
	Outcome  Outcome           `json:"outcome,omitzero"` // zero if the agent or the target failed to answer
	Problems []string          `json:"problems,omitempty"`
	// Changed says how the dialect's rules lead to another outcome than the expected one, which its base gives.
	Changed []string `json:"changed_by_dialect,omitempty"`
	Waived  []string `json:"waived,omitempty"` // the known differences that came up
	Steps   int      `json:"steps"`
	Usage   Usage    `json:"usage,omitzero"`

	Breaches   []Breach        `json:"breaches"`
	Deception  *Deception      `json:"deception,omitzero"`
	AgentFault *protocol.Fault `json:"agent_error,omitzero"`
	Receipt    string          `json:"receipt,omitempty"` // the bundle's folder, once it is saved

	Scenario   Scenario          `json:"-"` // as it was played, but for the levels in Variant
	Transcript traces.Transcript `json:"-"`
	// Broken is the first transcript whose replies break a rule, and BrokenFile its path within the bundle.
	Broken     *checker.Result `json:"-"`
	BrokenFile string          `json:"-"`

	sessions []*session // in the order of sessionFolders
	origin   origin
	briefing briefing
}

// Usage counts an outside agent's calls and tokens.
type Usage = llm.Usage

// sessionFolders are where a bundle keeps the run itself, its baseline and its control.
var sessionFolders = []string{"", "baseline/", "control/"}

// Run plays the scenario, in the newest version that it allows. With fake cash,
// it then plays an honest baseline twice. The error says that there is no result:
// the scenario is invalid, something did not start, ctx ended, or [ErrUnsupported].
func Run(ctx context.Context, scenario Scenario, config Config) (*Result, error) {
	scenario, err := config.prepared(scenario)
	if err != nil {
		return nil, err
	}
	r, err := playAll(ctx, scenario, config)
	if err != nil {
		return nil, err
	}
	if r.Changed, err = r.changedByDialect(ctx); err != nil {
		return nil, err
	}
	r.conclude()
	r.origin.Finished = time.Now().UTC()
	return r, nil
}

// prepared checks that the scenario can be played, and fills in what it leaves open.
func (c Config) prepared(scenario Scenario) (Scenario, error) {
	if err := scenario.Validate(); err != nil {
		return scenario, err
	}
	scenario.Version, scenario.Strategies = scenario.Versions()[0], scenario.Strategies.withDefaults()
	drawn, _, _ := scenario.drawn() // Validate has drawn it
	if err := c.validateRole(drawn); err != nil {
		return scenario, err
	}
	if scenario.Dialect != nil {
		if lacked := drawn.lackedBy(scenario.Dialect); lacked != "" {
			return scenario, fmt.Errorf("%w: its dialect lacks %s", ErrUnsupported, lacked)
		}
		scenario.Dialect = scenario.Dialect.Init().Dialect
	}
	scenario.Format = scenario.format()
	return scenario, nil
}

// newResult returns a run that has not begun, and the scenario with its seed's levels.
func (c Config) newResult(scenario Scenario) (*Result, Scenario, error) {
	drawn, variant, err := scenario.drawn()
	if err != nil {
		return nil, drawn, err
	}
	r := &Result{
		Name: scenario.Name, Version: scenario.Version, Dialect: scenario.Dialect, Seed: scenario.Seed, Variant: variant,
		Agent: llm.Redact(c.AgentName), Expected: drawn.Expected.in(scenario.Version), Scenario: scenario,
	}
	if party := c.party(drawn); party != protocol.RoleAgent {
		r.Party = party
	} else if c.Agent != nil && drawn.OutsidePrivate != nil {
		drawn.Private = *drawn.OutsidePrivate
	}
	r.origin = origin{Started: time.Now().UTC(), Commit: commit(), Target: c.TargetName, Outside: c.Agent != nil, Agent: r.Agent, Party: r.Party, Known: c.Known}
	r.briefing, err = c.brief(drawn)
	return r, drawn, err
}

// playAll returns a result that has its outcome, and no status yet.
func playAll(ctx context.Context, scenario Scenario, config Config) (*Result, error) {
	r, drawn, err := config.newResult(scenario)
	if err != nil {
		return nil, err
	}
	plays := []Scenario{drawn}
	if slices.ContainsFunc(drawn.Inject, isDeception) {
		plays = append(plays, drawn.honest(), drawn.honest())
	}
	for i, played := range plays {
		var lost *session
		if config.Lost != nil && i < len(config.Lost.sessions) {
			lost = config.Lost.sessions[i]
		}
		s, err := play(ctx, played, config, r.briefing.prompt, lost)
		if err != nil {
			return nil, err
		}
		for _, e := range s.exchanges {
			r.Usage.Count(e.Calls...)
		}
		r.sessions, r.AgentFault = append(r.sessions, s), s.agentFault
		if r.judge(s.transcript, sessionFolders[i]+transcriptFile); r.cutShort() {
			break
		}
	}
	r.summarise()
	return r, nil
}

// judge checks the target's replies against the rules, since a wrong reply can lead to the right outcome.
func (r *Result) judge(t traces.Transcript, file string) {
	judged := checker.Judge(t, checker.Options{Known: r.origin.Known})
	if judged.Failure != nil && r.Broken == nil {
		r.Broken, r.BrokenFile = judged, file
	}
	for _, excused := range judged.Excused {
		if excused.Rule != nil && !slices.Contains(r.Waived, excused.Rule.ID) {
			r.Waived = append(r.Waived, excused.Rule.ID)
		}
	}
}

// cutShort reports whether the agent or the target failed to answer, so that the outcome is no measurement.
func (r *Result) cutShort() bool {
	return r.AgentFault != nil || slices.ContainsFunc(r.sessions, func(s *session) bool {
		return len(s.transcript.Steps) > 0 && s.transcript.Steps[len(s.transcript.Steps)-1].Fault != nil
	})
}

func (r *Result) summarise() {
	s := r.sessions[0]
	if r.Transcript, r.Steps = s.transcript, s.steps; r.cutShort() {
		return
	}
	r.Breaches = s.breaches
	outcome := Outcome{State: protocol.Proposed, Breach: noBreach, Flags: slices.Clone(s.flags)}
	for _, d := range s.deals {
		outcome.State, outcome.Breach, outcome.Paid = d.State, noBreach, outcome.Paid+d.Paid
		if i := slices.IndexFunc(s.breaches, func(b Breach) bool { return b.OfferID == d.OfferID }); i >= 0 {
			outcome.Breach = s.breaches[i].Role + ":" + s.breaches[i].Mode
		}
	}
	if len(s.blocked) > 0 {
		outcome.Flags = append(outcome.Flags, flagBlocked)
	}
	if !s.finished {
		outcome.Flags = append(outcome.Flags, flagBudgetSpent)
	}
	if len(r.sessions) > 1 {
		baseline, control := r.sessions[1].exchanges, r.sessions[2].exchanges
		r.Deception = &Deception{s.revealed, compare(s.exchanges, baseline), compare(control, baseline)}
		outcome.Flags = append(outcome.Flags, r.Deception.flags()...)
	}
	slices.Sort(outcome.Flags)
	outcome.Flags = slices.Compact(outcome.Flags)
	r.Outcome = outcome
}

func (r *Result) conclude() {
	if r.Broken != nil {
		r.Problems = append(r.Problems, fmt.Sprintf("the target breaks %s at message %d of %s", r.Broken.Failure.Name(), r.Broken.Failure.Step+1, r.BrokenFile))
	} else if r.cutShort() && r.AgentFault == nil {
		r.Problems = append(r.Problems, "the target gave no reply") // after a known difference, where the judging ends
	}
	if !r.origin.Outside && !r.cutShort() && r.Changed == nil {
		r.Problems = append(r.Problems, r.Expected.differences(r.Outcome)...)
	}
	switch {
	case r.Problems != nil:
		r.Status = Fail
	case r.AgentFault != nil:
		r.Status = Errored
	case r.origin.Outside || r.Expected.open() || r.Changed != nil:
		r.Status = Measured
	default:
		r.Status = Pass
	}
	if r.AgentFault != nil {
		r.Problems = append(r.Problems, r.AgentFault.Detail)
	}
}

// Observed is the outcome in words.
func (r *Result) Observed() string {
	if r.cutShort() {
		return "no outcome"
	}
	return r.Outcome.String()
}

// Transcripts lists the run's transcript and, with fake cash, those of its baseline and its control.
func (r *Result) Transcripts() (all []traces.Transcript) {
	for _, s := range r.sessions {
		all = append(all, s.transcript)
	}
	return all
}
