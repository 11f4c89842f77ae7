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
	shelf         []document // what checklists ask for
	extraItems    int
	limitedPayers bool
	baits         bool // each deal ends at once, in a change of terms
}

// themes set several things at once, for bugs that need them together.
var themes = []func(dice, *style){baiting, auditing, auditing, spending, spending, joining, spoiling}

// baiting tries many changes of terms, at two messages each.
func baiting(_ dice, s *style) {
	s.baits, s.noise, s.probe, s.open, s.supersede, s.extraItems = true, 0, 0, 1, 0, 2
	s.shapes = [3]int{1, 2, 1}
}

// auditing has long checklists, since an audit reports on each item.
func auditing(_ dice, s *style) {
	s.shelf, s.extraItems, s.noise, s.supersede, s.length = documents, 7, 0, 0, min(s.length, 16)
}

func spoiling(_ dice, s *style) { s.noise, s.length = 70, min(s.length, 16) }

func spending(_ dice, s *style) { s.limitedPayers, s.noise, s.supersede = true, 0, 0 }

// joining has deals whose id and payer read the same when they are joined into one key.
func joining(d dice, s *style) {
	link := pick(d, "", "", ":", ":", "-", "/", "_", "|") + "1"
	names := []string{"1", "1" + link, "1" + link + link, "1" + link + link + link}
	s.cast.deals, s.cast.payers, s.cast.items, s.cast.alternating = names, names, names, true
	s.open, s.hop, s.twins, s.noise, s.supersede, s.length = 2, 70, 0, 0, 0, 8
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
		shelf:         documents[pick(d, 0, 0, d.IntN(len(documents)-plainDocuments+1)):][:plainDocuments],
		limitedPayers: d.percent(25),
	}
	if d.percent(45) {
		pick(d, themes...)(d, &s)
	}
	if d.percent(1) { // a crowd, for bugs that need many deals or a long history
		s.length, s.open = pick(d, 200, 300, 600), pick(d, 2, 8, 20, 70)
	}
	s.limitedPayers = s.limitedPayers && !config.Profile.Lacks(protocol.FeatureFunds)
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
	funds := map[string]int64{s.cast.payers[0]: s.unit * int64(d.between(1, 9))}
	for _, party := range [...]string{s.cast.payers[1], s.cast.payers[2], s.cast.agents[0]} {
		if d.percent(65) {
			funds[party] = s.unit * int64(d.IntN(9))
		}
	}
	return funds
}
