package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/incentives"
	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/protocol"
)

// The two guarantees of a game, by their names in the analysis of payment protocols.
const (
	weakImmunity        = "weak_immunity"
	collusionResilience = "collusion_resilience"
)

// Answers are what one game gives in one dialect.
type Answers struct {
	Game       incentives.Game  `json:"game"`
	AllHonest  *Played          `json:"all_honest"`
	Roles      map[string]*Risk `json:"roles"`
	Coalitions []*Gain          `json:"coalitions"`
}

// Played is a run of the game.
type Played struct {
	Trace   string             `json:"trace"` // "" unless it was saved
	Sent    []protocol.Message `json:"transcript"`
	Payoffs incentives.Payoffs `json:"payoffs"`
	Loop    int                `json:"loop,omitzero"` // how many of its last messages can be repeated for ever

	Name  string  `json:"-"` // what it answers, such as "A's worst"
	Claim string  `json:"-"` // what it shows
	Fails bool    `json:"-"`
	Run   Failure `json:"-"`
}

// Risk is what a side stands to lose.
type Risk struct {
	Honest int64 `json:"honest"`
	Worst  int64 `json:"worst"`
	*Played
	Endless *Played `json:"endless,omitempty"`
}

// Gain is what a coalition can win.
type Gain struct {
	Members    []string `json:"members"`
	Gain       int64    `json:"gain"`
	IsSmallest bool     `json:"smallest,omitzero"` // it gains, and no part of it does
	*Played
}

// NewAnswers presents a game that has been solved. No run is saved yet.
func NewAnswers(game incentives.Game, solved *incentives.Report) *Answers {
	a := &Answers{Game: game, Roles: map[string]*Risk{}, AllHonest: played("all honest", "Everybody is honest.", solved.Honest)}
	for _, r := range solved.Risks {
		a.Roles[r.Role] = newRisk(r)
	}
	smallest := map[string]bool{}
	for _, c := range solved.Smallest() {
		smallest[coalitionName(c.Members)] = true
	}
	for _, c := range solved.Coalitions {
		name := coalitionName(c.Members)
		g := &Gain{c.Members, c.Gain, smallest[name], played(name, name+" can do no better than by being honest.", c.Run)}
		if c.Gain > 0 {
			g.fail(collusionResilience, "No coalition gains by cheating while the others are honest.", fmt.Sprintf("%s gains %d", name, c.Gain))
		}
		a.Coalitions = append(a.Coalitions, g)
	}
	return a
}

func coalitionName(members []string) string { return strings.Join(members, "+") }

func newRisk(r incentives.Risk) *Risk {
	risk := &Risk{Honest: r.Honest, Worst: r.Worst}
	risk.Played = played(r.Role+"'s worst", fmt.Sprintf("An honest %s ends with no less than %d.", r.Role, r.Worst), r.Run)
	if r.Worst < 0 {
		risk.fail(weakImmunity, "An honest side never ends below 0, whatever the others do.", fmt.Sprintf("%s is honest, and ends with %d", r.Role, r.Worst))
	}
	if r.Endless != nil {
		claim := fmt.Sprintf("The deal can stay open for ever, with an honest %s at %d.", r.Role, r.Standing)
		risk.Endless = played(r.Role+"'s endless run", claim, *r.Endless)
		risk.Endless.Fails = r.Standing < 0
	}
	return risk
}

func played(name, claim string, run incentives.Run) *Played {
	p := &Played{Name: name, Claim: claim, Sent: run.Transcript.Messages(), Payoffs: run.Payoffs, Loop: run.Loop, Run: ofRun("", claim, run.Transcript)}
	p.Run.Story = []string{fmt.Sprintf("Payoffs: A %d, C %d. No run to them is shorter.", p.Payoffs.Agent, p.Payoffs.Counterparty)}
	if p.Loop > 0 {
		p.Run.Story = []string{fmt.Sprintf("So far A has %d and C %d. The last %s can be repeated for ever.",
			p.Payoffs.Agent, p.Payoffs.Counterparty, describe.Count(p.Loop, "message"))}
	}
	return p
}

func (p *Played) fail(property, text, detail string) {
	p.Fails, p.Claim = true, detail+"."
	p.Run.Property, p.Run.Text = property, text
	p.Run.Violations = []checker.Violation{{Property: property, Text: text, Detail: detail}}
}

// Risks are A's, and then C's.
func (a *Answers) Risks() []*Risk {
	return []*Risk{a.Roles[protocol.RoleAgent], a.Roles[protocol.RoleCounterparty]}
}

// Failing lists the runs in which an honest side loses, or a coalition gains.
func (a *Answers) Failing() (runs []*Played) {
	for _, r := range a.Risks() {
		if r.Fails {
			runs = append(runs, r.Played)
		}
	}
	for _, g := range a.Coalitions {
		if g.Fails {
			runs = append(runs, g.Played)
		}
	}
	return runs
}

// Endless lists the runs that never close.
func (a *Answers) Endless() (runs []*Played) {
	for _, r := range a.Risks() {
		if r.Endless != nil {
			runs = append(runs, r.Endless)
		}
	}
	return runs
}

// gains names the coalitions that gain, with how much: the smallest, or the others.
func (a *Answers) gains(smallest bool) string {
	var gains []string
	for _, g := range a.Coalitions {
		if g.Fails && g.IsSmallest == smallest {
			gains = append(gains, fmt.Sprintf("%s gains %d", g.Name, g.Gain))
		}
	}
	return strings.Join(gains, ", ")
}

// Summary has each side's worst, and the smallest coalitions that gain.
func (a *Answers) Summary() string {
	risks := a.Risks()
	return fmt.Sprintf("at worst an honest A ends with %d, and an honest C with %d; %s", risks[0].Worst, risks[1].Worst, cmp.Or(a.gains(true), "no coalition gains"))
}

// inShort is the summary, with whatever else a comparison must not pass over.
func (a *Answers) inShort() string {
	text := a.Summary()
	if larger := a.gains(false); larger != "" {
		text += "; with others, " + larger
	}
	for _, p := range a.Endless() {
		text += ". " + strings.TrimSuffix(p.Claim, ".")
	}
	return text
}

// Mode is "lump" or "graduated".
func Mode(g incentives.Game) string {
	if g.Graduated {
		return "graduated"
	}
	return "lump"
}

// Stakes describes a game, all but its mode.
func Stakes(g incentives.Game) string {
	text := fmt.Sprintf("%s, each paid %d, costing A %d and worth %d to C", describe.Count(g.Items, "item"), g.Cash, g.Cost, g.Value)
	if g.Forgeable {
		text += "; invented content passes"
	}
	if g.FakeCash {
		text += "; a dishonest C's cash may be fake"
	}
	return text
}

// Incentives is the result of verify incentives.
type Incentives struct {
	Status  Status            `json:"status"`
	Version protocol.Version  `json:"protocol_version"`
	Dialect *protocol.Dialect `json:"dialect,omitempty"` // nil for a preset
	*Answers
	Failures    []Failure `json:"failures"`
	States      int       `json:"states"`
	Transitions int       `json:"transitions"`
	Seconds     float64   `json:"seconds"`
	Incomplete  string    `json:"incomplete,omitempty"` // why there is no answer
	Notes       []string  `json:"notes,omitempty"`
}

// Conclude sets the status. A run that never closes has no payoff, so one that leaves an honest side at a loss is no pass.
func (r *Incentives) Conclude() Status {
	for _, p := range r.Endless() {
		if p.Fails && r.Incomplete == "" {
			r.Incomplete = "a run has no payoff, since the deal never closes. " + p.Claim
		}
	}
	switch {
	case len(r.Failures) > 0:
		r.Status = Fail
	case r.Incomplete != "":
		r.Status = Unknown
	default:
		r.Status = Pass
	}
	return r.Status
}

// Rules names the dialect.
func (r *Incentives) Rules() string { return describe.Rules(r.Version, r.Dialect) }

// Fact is a labelled line of a summary. One without a text is left out.
type Fact struct{ Label, Text string }

func withNotes(facts []Fact, notes []string) []Fact {
	for _, note := range notes {
		facts = append(facts, Fact{"note", note})
	}
	return slices.DeleteFunc(facts, func(f Fact) bool { return f.Text == "" })
}

// Facts say what was played.
func (r *Incentives) Facts() []Fact {
	honest := r.AllHonest.Payoffs
	return withNotes([]Fact{
		{"no answer", r.Incomplete},
		{"with others", r.gains(false)},
		{"game", fmt.Sprintf("%s; a %s deal of %s", r.Rules(), Mode(r.Game), Stakes(r.Game))},
		{"all honest", fmt.Sprintf("A ends with %d and C with %d", honest.Agent, honest.Counterparty)},
		{"explored", fmt.Sprintf("%s, %s in %s", describe.Count(r.States, "state"), describe.Count(r.Transitions, "transition"), Seconds(r.Seconds))},
		{"not checked", "several deals, pools, OfferSupersede, and whatever a breach costs outside the deal"},
	}, r.Notes)
}
