// This file lists the drills, and says when each is due. A drill is a run that follows a script, for the faults
// that chance is too slow to reach: those that need a large world, an unusual number or one pair of strings.

package generators

import (
	"slices"

	"github.com/dealverify/dealverify/protocol"
)

// drillKind is the name under which a drill's messages are counted among the moves.
type drillKind int

const (
	ofScale drillKind = iota
	ofNumbers
	ofText
)

var drillKinds = []string{ofScale: "scale_drill", ofNumbers: "numbers_drill", ofText: "text_drill"}

type drill struct {
	kind  drillKind
	cost  int // about how many ordinary messages take as long
	needs protocol.Feature
	write func(*script)
}

const (
	largeValues = protocol.FeatureLargeValues
	oddText     = protocol.FeatureOddText
)

const nearMissRunsPerPass = 16

// drills are in the order in which a search plays them, in one pass after another. The cheap ones
// are first, so that a fault that shows at a small size has a short counterexample.
// Each size is a little past the round numbers at which a limit is likely.
var drills = slices.Concat([]drill{
	{ofText, 300, "", (*script).spellings},
	{ofScale, 400, largeValues, largestPool(poolPlan{quorum: mostMembers, ending: settledByAll})},
	{ofScale, 500, "", balances(130)},
	{ofScale, 400, "", openDeals(270)},
	{ofScale, 100, largeValues, items(mostItems)},
	{ofScale, 50, largeValues, evidenceLists(20, 300)},
	{ofScale, 100, largeValues, longTexts(300, 1100, 5000, 70_000)},
	{ofScale, 600, largeValues, stages(mostStages, settledByAll)},
	{ofText, 1800, "", (*script).confusedEvidence},
	{ofNumbers, 1700, "", (*script).amounts},
	{ofText, 1800, "", (*script).confusedKeys},
	{ofNumbers, 600, protocol.FeatureTick, (*script).stepCounts},
	{ofNumbers, 500, protocol.FeatureFunds, (*script).exactFunds},
	{ofNumbers, 200, protocol.FeatureMalformed, (*script).wrappedNumbers},
	{ofText, 1000, "", (*script).joinedKeys},
	{ofScale, 300, largeValues, largestPool(poolPlan{quorum: mostMembers, ending: timedOut, itemsEach: 20})},
	{ofScale, 300, largeValues, largestPool(poolPlan{ending: settledByAll, lastFirst: true, rich: true})},
	{ofScale, 200, largeValues, largestPool(poolPlan{ending: neverHeld})},
	{ofScale, 300, largeValues, largestPool(poolPlan{quorum: mostMembers, ending: mutated, lastFirst: true})},
	{ofScale, 600, largeValues, stages(mostStages, timedOut)},
	{ofScale, 100, largeValues, (*script).longLines},
	{ofScale, 200, largeValues, evidenceLists(1100, 10_500)},
	{ofScale, 400, largeValues, longTexts(1<<20 + 100)},
	{ofText, 150, protocol.FeatureMalformed, (*script).confusedKeywords},
	{ofText, 2300, oddText, (*script).confusedParties},
	{ofText, 1900, "", (*script).confusedTerms},
	{ofScale, 5500, "", openDeals(5100)},
	{ofNumbers, 5000, largeValues, (*script).lateClock},
	{ofNumbers, 7000, "", sums(1100)},
	{ofScale, 7000, "", balances(2100)},
	{ofText, 1800, protocol.FeaturePool, (*script).confusedMembers},
	{ofText, 650, protocol.FeaturePool, (*script).confusedJoins},
	{ofScale, 2200, "", repeats(270, everyRepeat...)},
	{ofNumbers, 800, largeValues, (*script).shares},
	{ofScale, 1200, protocol.FeatureSupersede, supersedes(1100)},
	{ofScale, 1200, "", closings(270)},
	{ofScale, 2200, "", retries(1100)},
	{ofScale, 3200, "", repeats(1050, commonRepeats...)},
}, slices.Repeat([]drill{{ofText, 50, "", (*script).nearMissRun}}, nearMissRunsPerPass))

// The pace of the drills.
const (
	firstDrillAt   = 48 // most faults are found before this transcript, and no drill delays those
	messagesPerRun = 75 // about, in an ordinary run

	// How many ordinary messages go with each 100 of the drills: in the first pass, the second, and each later one.
	firstPace  = 25
	secondPace = 200
	laterPace  = 2000
)

// timetables have, for each pace, each drill's index among the transcripts of a pass, and then the length of the pass.
var timetables = [...][]int{timetable(firstPace), timetable(secondPace), timetable(laterPace)}

func timetable(pace int) []int {
	places := []int{0}
	cost := 0
	for _, d := range drills {
		cost += d.cost
		places = append(places, len(places)+cost*pace/100/messagesPerRun)
	}
	return places
}

// Drill is one drill of one pass.
type Drill struct {
	Pass  int // from 0
	index int
}

// Drills lists those of the first pass.
func Drills() []Drill {
	all := make([]Drill, len(drills))
	for i := range all {
		all[i].index = i
	}
	return all
}

// DrillAt returns the drill that is due as a search's transcript of that index, if one is.
func DrillAt(transcript int) (d Drill, due bool) {
	place := transcript - firstDrillAt
	for d.Pass < len(timetables)-1 && place >= timetables[d.Pass][len(drills)] {
		place -= timetables[d.Pass][len(drills)]
		d.Pass++
	}
	places := timetables[d.Pass]
	d.Pass += place / places[len(drills)]
	d.index, due = slices.BinarySearch(places, place%places[len(drills)])
	return d, due
}

// Cost is about how many messages the drill has.
func (d Drill) Cost() int { return drills[d.index].cost }

// Generate writes the drill or, if the dialect or the target has no room for it, an ordinary run.
func (d Drill) Generate(choices Choices, config Config) *Run {
	entry := drills[d.index]
	if !config.Profile.Lacks(entry.needs) {
		s := newScript(choices, config, entry.kind)
		entry.write(s)
		if len(s.run.Messages) > 0 {
			return s.run
		}
	}
	return Generate(choices, config)
}
