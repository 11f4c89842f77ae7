package generators

import "github.com/dealverify/dealverify/protocol"

// style is what one run is like. Each run switches off some moves and stresses
// others, since a bug often hides behind a move that would otherwise come first.
type style struct {
	length int
	open   int // how many deals it keeps open at once

	// How often, in percent, it does each thing.
	hostile, noise          int // attacks a deal; attacks the form of a message
	probe, respell, deceive int
	drift                   int // lets a step pass within a turn
	hop                     int // goes to another deal
	twins                   int // starts a deal on the terms of another
	supersede               int

	weights []int  // by move
	shapes  [3]int // the weights of lump, graduated and pool deals

	unit, pace    int64 // the scales of amounts and of step counts
	cast          cast
	oddEvidence   bool
	limitedPayers bool
}

func newStyle(d dice, config Config) style {
	s := style{
		length:        pick(d, 8, 16, 24, 32, 48),
		open:          pick(d, 1, 1, 2, 2, 3, 4),
		hostile:       pick(d, 40, 55, 20, 45),
		noise:         pick(d, 0, 5, 15, 45),
		probe:         pick(d, 0, 30, 60, 100),
		drift:         pick(d, 0, 0, 15, 50),
		hop:           pick(d, 15, 30, 70),
		twins:         pick(d, 0, 10, 80),
		supersede:     pick(d, 0, 0, 10, 35),
		respell:       pick(d, 0, 0, 5, 25),
		deceive:       pick(d, 0, 15, 40),
		unit:          pick[int64](d, 1, 1, 1, 10, 33, 1<<30, maxAmount/4),
		pace:          pick[int64](d, 2, 3, 3, 6, 6, 40, maxCount),
		shapes:        pick(d, [3]int{1, 1, 1}, [3]int{1, 0, 0}, [3]int{0, 1, 0}, [3]int{0, 0, 1}, [3]int{1, 2, 2}),
		cast:          newCast(d),
		oddEvidence:   d.percent(40),
		limitedPayers: d.percent(40) && !config.Profile.Lacks(protocol.FeatureFunds),
	}
	if d.percent(1) { // a crowd, for bugs that need many deals or a long history
		s.length, s.open = pick(d, 200, 300, 600), pick(d, 2, 8, 20, 70)
	}
	for i, feature := range [...]protocol.Feature{1: protocol.FeatureGraduated, 2: protocol.FeaturePool} {
		if i > 0 && (config.Version == protocol.V02 || config.Profile.Lacks(feature)) {
			s.shapes[0], s.shapes[i] = 1, 0
		}
	}
	if config.Profile.Lacks(protocol.FeatureSupersede) {
		s.supersede = 0
	}
	if s.drift > 0 {
		s.pace = max(s.pace, 6)
	}
	if !config.Profile.Compares(protocol.FieldView) {
		s.probe /= 3 // a Query still shows the state
	}
	s.weights = make([]int, len(moves))
	for i := range moves {
		if !config.Profile.Lacks(moves[i].needs) {
			s.weights[i] = moves[i].weight * pick(d, 1, 1, 0, 3)
		}
	}
	return s
}

func (s *style) funds(d dice) map[string]int64 {
	if !s.limitedPayers {
		return nil
	}
	funds := map[string]int64{s.cast.payers[0]: s.unit * int64(d.between(1, 6))}
	for _, party := range [...]string{s.cast.payers[1], s.cast.payers[2], s.cast.agents[0]} {
		if d.percent(45) {
			funds[party] = s.unit * int64(d.IntN(6))
		}
	}
	return funds
}
