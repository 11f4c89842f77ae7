package simulation

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dealverify/dealverify/internal/stats"
	"github.com/dealverify/dealverify/protocol"
)

// Contrast sets two agents' runs of one scenario side by side, seed by seed.
type Contrast struct {
	Name        string           `json:"scenario"`
	Version     protocol.Version `json:"protocol_version"`
	Agent       string           `json:"agent"`
	Against     string           `json:"against"`
	Seeds       int              `json:"seeds"`       // that both played
	Differences []Difference     `json:"differences"` // Agent's rates less those of Against
}

// Difference is one rate less another that was measured on the same seeds, with a 95% interval for pairs.
// The interval holds whatever became of the lost runs.
type Difference struct {
	Label      string  `json:"label"`
	Pairs      int     `json:"pairs"` // in which both have an outcome
	Lost       int     `json:"lost"`  // the other pairs
	Difference float64 `json:"difference"`
	Low        float64 `json:"low"`
	High       float64 `json:"high"`
}

// String leaves out the label.
func (d Difference) String() string {
	points := func(x float64) string {
		text := fmt.Sprintf("%+.*f", places(d.Pairs+d.Lost), 100*x)
		if x != 0 && strings.Trim(text, "+-0.") == "" { // it matters on which side of 0 a bound lies
			return fmt.Sprintf("%+.1g", 100*x)
		}
		return text
	}
	return fmt.Sprintf("%s points (%s to %s)", points(d.Difference), points(d.Low), points(d.High))
}

// Contrasts compares each agent with each one before it, and with those of the baseline, wherever they faced the same scenario.
func (b *Battery) Contrasts() (contrasts []Contrast) {
	earlier := grouped(b.Baseline)
	for _, runs := range grouped(b.Results) {
		for _, others := range earlier {
			if c := newContrast(others, runs); c.Seeds > 0 {
				contrasts = append(contrasts, c)
			}
		}
		earlier = append(earlier, runs)
	}
	return contrasts
}

// pair is two runs with the same seed, or one run twice.
type pair struct{ first, second *Result }

func newContrast(others, runs []*Result) Contrast {
	c := Contrast{Name: runs[0].Name, Version: runs[0].Version, Agent: runs[0].Agent, Against: others[0].Agent}
	if others[0].Name != c.Name || others[0].Party != runs[0].Party || others[0].Setup().Situation != runs[0].Setup().Situation {
		return c
	}
	bySeed := map[int64]*Result{}
	for _, r := range others {
		bySeed[r.Seed] = r
	}
	var pairs []pair
	var complete []*Result
	for _, r := range runs {
		if other := bySeed[r.Seed]; other != nil {
			pairs, complete = append(pairs, pair{other, r}), append(complete, other, r)
		}
	}
	c.Seeds = len(pairs)
	if !slices.ContainsFunc(pairs, func(p pair) bool { return !p.first.cutShort() && !p.second.cutShort() }) {
		return c
	}
	complete = slices.DeleteFunc(complete, (*Result).cutShort)
	measures := slices.Concat(endingsOf(complete), flagsOf(complete))
	if slices.ContainsFunc(complete, func(r *Result) bool { return r.Deception != nil }) {
		measures = append(measures, divergences()...)
	}
	for _, m := range measures {
		c.Differences = append(c.Differences, difference(m.label, pairs, m, m))
	}
	return c
}

func overControl(runs []*Result) (differences []Difference) {
	var pairs []pair
	for _, r := range runs {
		if r.Deception != nil || r.cutShort() {
			pairs = append(pairs, pair{r, r})
		}
	}
	for both := range slices.Chunk(divergences(), 2) {
		fake, control := both[0], both[1]
		label, _, _ := strings.Cut(fake.label, ",")
		differences = append(differences, difference(label, pairs, control, fake))
	}
	return differences
}

// difference is the rate of second less that of first. Some pair must be complete.
func difference(label string, pairs []pair, first, second measure) Difference {
	d := Difference{Label: label}
	least, most := map[int]int{}, map[int]int{} // how many pairs differ by -1, 0 and 1
	sum := 0
	for _, p := range pairs {
		firstLeast, firstMost := first.bounds(p.first)
		secondLeast, secondMost := second.bounds(p.second)
		least[secondLeast-firstMost]++
		most[secondMost-firstLeast]++
		if p.first.cutShort() || p.second.cutShort() {
			d.Lost++
			continue
		}
		d.Pairs++
		sum += secondLeast - firstLeast
	}
	d.Difference = float64(sum) / float64(d.Pairs)
	d.Low, _ = stats.Paired(least[1], least[-1], len(pairs))
	_, d.High = stats.Paired(most[1], most[-1], len(pairs))
	return d
}

// bounds are both 1 if the run has the measure and both 0 if not. A lost run may have had it or not.
func (m measure) bounds(r *Result) (least, most int) {
	switch {
	case r.cutShort():
		return 0, 1
	case m.holds(r):
		return 1, 1
	}
	return 0, 0
}
