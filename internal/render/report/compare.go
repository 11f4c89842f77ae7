package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/compare"
	"github.com/dealverify/dealverify/checker/explore"
	"github.com/dealverify/dealverify/checker/incentives"
	"github.com/dealverify/dealverify/checker/learn"
	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/internal/strategy"
	"github.com/dealverify/dealverify/protocol"
)

// Comparison is the result of verify compare. It passes if its searches finished, whatever they found.
type Comparison struct {
	Status      Status                `json:"status"`
	From        *protocol.Dialect     `json:"from"`
	To          *protocol.Dialect     `json:"to"`
	Differences []*Change             `json:"differences"`
	Mends       map[string][][]string `json:"mends"`
	Breaks      map[string][][]string `json:"breaks"`
	// LargestSet, if set, is the size up to which every set of changes was tried.
	LargestSet   int               `json:"largest_set,omitzero"`
	BrokenInBoth []string          `json:"broken_in_both"`
	Effects      []*Effect         `json:"effects"`
	Games        []*GameComparison `json:"incentives"`

	Failures    []Failure       `json:"failures"` // always none
	States      int             `json:"states"`
	Transitions int             `json:"transitions"`
	Graphs      []explore.Graph `json:"graphs"`
	Seconds     float64         `json:"seconds"`
	Incomplete  string          `json:"incomplete,omitempty"`
	Notes       []string        `json:"notes,omitempty"`

	FromName, ToName string          `json:"-"` // as the user gave them
	Found            *compare.Report `json:"-"`
	Folder           string          `json:"-"` // of the traces
}

// Change is an option that differs.
type Change struct {
	Option  string         `json:"option"`
	From    protocol.Value `json:"from"`
	To      protocol.Value `json:"to"`
	Meaning string         `json:"meaning"`
	Trace   string         `json:"trace"` // "" if no transcript shows it
	Shown

	// Run is the one to read: the shortest, unless that only turns one error into another and a longer one shows more.
	Run      *Failure `json:"-"`
	Shortest *Failure `json:"-"`
}

// NeverShows stands in for the transcript of a change that has none.
const NeverShows = "No transcript was found on which it shows, by itself or after the other changes."

// Values reads "closes → harmless".
func (c *Change) Values() string {
	inFile := func(v protocol.Value) string {
		return strings.TrimPrefix(learn.Setting{Option: c.Option, Value: v}.String(), c.Option+": ")
	}
	return inFile(c.From) + " → " + inFile(c.To)
}

// Effect is a property that is mended or broken, with the run that the one dialect has and the other lacks.
type Effect struct {
	Property string             `json:"property"`
	Mends    bool               `json:"mends"`
	Trace    string             `json:"trace"`
	Sent     []protocol.Message `json:"transcript"`
	Loop     int                `json:"loop,omitzero"`

	Sets  [][]string `json:"-"`
	RunIn string     `json:"-"` // the name of the dialect that has the run
	Run   Failure    `json:"-"`
}

// Verb is "mends" or "breaks".
func (e *Effect) Verb() string {
	if e.Mends {
		return "mends"
	}
	return "breaks"
}

// Causes reads "by a, or by b and c together".
func (e *Effect) Causes() string {
	var ways []string
	for _, set := range e.Sets {
		way := "by " + strings.Join(set, " and ")
		if len(set) > 1 {
			way += " together"
		}
		ways = append(ways, way)
	}
	return cmp.Or(strings.Join(ways, ", or "), "by changes that were not yet found")
}

// GameComparison is one game in both dialects. A side's answers are nil if it can't be played there, and Notes say why.
type GameComparison struct {
	Game incentives.Game `json:"game"`
	From *Answers        `json:"from,omitempty"`
	To   *Answers        `json:"to,omitempty"`
}

// NewComparison presents what was found. No run is saved yet.
func NewComparison(fromName, toName string, config compare.Config, found *compare.Report) *Comparison {
	c := &Comparison{
		From: config.From, To: config.To, FromName: fromName, ToName: toName, Found: found, LargestSet: found.LargestSet,
		Mends: map[string][][]string{}, Breaks: map[string][][]string{}, States: found.States, Transitions: found.Transitions, Graphs: found.Graphs,
	}
	for _, d := range found.Differences {
		change := &Change{Option: d.Option, From: d.From, To: d.To, Meaning: d.Meaning, Shown: shown(d.Shown)}
		change.Shortest, change.Run = contrasted(d.Option, d.Shown), contrasted(d.Option, cmp.Or(d.AtWork, d.Shown))
		c.Differences = append(c.Differences, change)
	}
	for _, e := range found.Effects {
		c.addEffect(e)
	}
	for _, name := range slices.Sorted(maps.Keys(found.To.Verdicts)) {
		if before, isJudged := found.From.Verdicts[name]; isJudged && !before.Holds && !found.To.Verdicts[name].Holds {
			c.BrokenInBoth = append(c.BrokenInBoth, name)
		}
	}
	for _, g := range found.Games {
		c.Games = append(c.Games, &GameComparison{g.Game, c.answers(g.Game, fromName, g.From), c.answers(g.Game, toName, g.To)})
	}
	c.Notes = append(c.Notes, Caveats(config.Properties)...)
	c.addNotes()
	return c
}

func contrasted(option string, result *checker.Result) *Failure {
	if result == nil {
		return nil
	}
	f := shown(result).failure
	f.Property, f.Labels = option, [2]string{"before", "after"}
	return &f
}

func (c *Comparison) answers(game incentives.Game, dialect string, a compare.Answer) *Answers {
	if a.Err != nil {
		c.Notes = append(c.Notes, fmt.Sprintf("no %s deal in %s: %v", Mode(game), dialect, a.Err))
		return nil
	}
	return NewAnswers(game, a.Report)
}

func (c *Comparison) addEffect(e compare.Effect) {
	effect := &Effect{Property: e.Property, Mends: e.Mends, Sets: e.Sets, RunIn: c.FromName}
	run := c.Found.From.Verdicts[e.Property].Run
	if run.Status == "" {
		run, effect.RunIn = c.Found.To.Verdicts[e.Property].Run, c.ToName
	}
	effect.Run, effect.Sent, effect.Loop = RunOf(e, run), run.Transcript.Messages(), run.Loop
	c.Effects = append(c.Effects, effect)
	if e.Mends {
		c.Mends[e.Property] = e.Sets
	} else {
		c.Breaks[e.Property] = e.Sets
	}
}

// RunOf presents a run that bears on an effect's property.
func RunOf(e compare.Effect, run explore.Finding) Failure {
	f := ofRun(e.Property, e.Text, run.Transcript)
	if run.Detail != "" {
		f.Violations = []checker.Violation{run.Violation}
	}
	return f
}

func (c *Comparison) addNotes() {
	if c.From.Base != c.To.Base {
		c.Notes = append(c.Notes, fmt.Sprintf("the base differs too, %s and %s; by itself it only spells states and the version otherwise", c.From.Base, c.To.Base))
	}
	if c.LargestSet > 0 {
		c.Notes = append(c.Notes, fmt.Sprintf("only sets of up to %s were all tried; a larger one is listed if no smaller has the effect, "+
			"and none of its changes can go. --largest-set tries more", describe.Count(c.LargestSet, "change")))
	}
	for _, name := range slices.Sorted(maps.Keys(c.Found.To.Verdicts)) {
		if c.Found.To.Verdicts[name].Status == checker.NeverExercised {
			c.Notes = append(c.Notes, fmt.Sprintf("%s holds in %s only because its premise never comes up", name, c.ToName))
		}
	}
}

// Settings reads "earned: audited and closers". A value that is a list or a map would be too long.
func (c *Comparison) Settings(options []string) string {
	settings := slices.Clone(options)
	for _, change := range c.Differences {
		_, isMap := change.To.AsObject()
		if i := slices.Index(options, change.Option); i >= 0 && !isMap && len(change.To.Items()) == 0 {
			settings[i] = learn.Setting{Option: change.Option, Value: change.To}.String()
		}
	}
	return strings.Join(settings, " and ")
}

// Conclude sets the status.
func (c *Comparison) Conclude() Status {
	c.Status = Pass
	if c.Incomplete != "" {
		c.Status = Unknown
	}
	return c.Status
}

// Verdict is the word for the status. A comparison that finished has passed nothing.
func (c *Comparison) Verdict() string {
	if c.Status == Pass {
		return "DONE"
	}
	return strings.ToUpper(string(c.Status))
}

// Summary counts the differences and the effects.
func (c *Comparison) Summary() string {
	summary := fmt.Sprintf("%s → %s: %s", c.FromName, c.ToName, describe.Count(len(c.Differences), "change"))
	if c.Status == Pass {
		summary += fmt.Sprintf(", %d of %d properties mended and %d broken", len(c.Mends), len(c.Found.To.Verdicts), len(c.Breaks))
	}
	return summary + ", in " + Seconds(c.Seconds)
}

// Facts are the effects and the games in short, and what was checked.
func (c *Comparison) Facts() []Fact {
	facts := []Fact{{"cut short", c.Incomplete}}
	for _, e := range c.Effects {
		facts = append(facts, Fact{e.Verb(), e.Property + ", " + e.Causes()})
	}
	facts = append(facts, Fact{"both break", strings.Join(c.BrokenInBoth, ", ")})
	if len(c.Games) > 0 {
		facts = append(facts, Fact{"incentives", "for a deal of " + Stakes(c.Games[0].Game)})
	}
	for _, g := range c.Games {
		facts = append(facts, c.gameFacts(g)...)
	}
	return withNotes(append(facts, Fact{"explored", c.explored()}, Fact{"traces", c.Folder}), c.Notes)
}

func (c *Comparison) gameFacts(g *GameComparison) (facts []Fact) {
	add := func(where string, a *Answers) {
		if a != nil {
			facts = append(facts, Fact{Mode(g.Game), "in " + where + ", " + a.inShort()})
		}
	}
	if g.From != nil && g.To != nil && g.From.inShort() == g.To.inShort() {
		add("both", g.To)
	} else {
		add(c.FromName, g.From)
		add(c.ToName, g.To)
	}
	return facts
}

func (c *Comparison) explored() string {
	var bounds []string
	for _, g := range c.Graphs {
		g.Bounds.Funds = 0
		if text := g.Bounds.String(); !slices.Contains(bounds, text) {
			bounds = append(bounds, text)
		}
	}
	if bounds == nil {
		return ""
	}
	if cast := strategy.Cast(c.Graphs[0].Strategies); len(cast) > 0 {
		bounds = append(bounds, "with "+cast.String())
	}
	return describe.Count(c.States, "state") + " in all, within " + strings.Join(bounds, "; ")
}
