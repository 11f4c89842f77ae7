package generators

import (
	"math"
	"slices"

	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// Guide remembers what the runs of one version have reached in the model, so
// that later runs reach something else. Its memory is bounded. Any number of
// generators may read it at once, as long as none of its methods is running.
type Guide struct {
	corpus []*Run // starts of runs that reached something new
	kept   int
	walls  []wall
	seen   [1 << 16]uint16 // by feature
}

// CopyTo makes another guide the same as this one, so that one can learn while the other is read.
func (guide *Guide) CopyTo(other *Guide) {
	other.corpus, other.walls = append(other.corpus[:0], guide.corpus...), append(other.walls[:0], guide.walls...)
	other.kept, other.seen = guide.kept, guide.seen
}

const (
	corpusSize    = 512
	longestParent = 40
)

// mark is what the guide needs to know about one message.
type mark struct {
	move     int
	phase    phases // of its deal, beforehand
	effect   uint64 // what it did, in brief
	features [3]uint32
	seen     uint16 // how often its rarest feature had come up
}

// The feature of a message that says where its deal has got to. Runs are kept for reaching a new one.
const situationFeature = 0

func (g *generator) newMark(move int, m protocol.Message, o *model.Outcome) mark {
	d := g.world.Deal(m.OfferID())
	if d == nil && len(o.Deals) > 0 {
		d = g.world.Deal(o.Deals[0].ID) // what a Tick closes
	}
	k := mark{move: move, phase: phaseOf(d), effect: mix(uint64(o.Decision.Index()), uint64(len(o.Reply.Events)))}
	guide := g.config.Guide
	if guide == nil {
		return k
	}
	malformed := o.Field != ""
	action, previous := mix(k.effect, hashText(m.Type())), uint64(0)
	if malformed {
		action = uint64(len(o.Deals)) // its variant tells it apart, wherever it is sent
	}
	if d != nil {
		previous = g.plan(d).last
	}
	variant := mix(mix(uint64(move), g.variant), k.effect)
	k.seen = math.MaxUint16
	for i, feature := range [...]uint64{situationFeature: mix(action, g.situation(d)), mix(action, ^previous), variant} {
		k.features[i] = uint32(feature % uint64(len(guide.seen)))
		k.seen = min(k.seen, guide.seen[k.features[i]])
	}
	return k
}

// situation sums up a deal's state, coarsely enough that there are a few hundred.
func (g *generator) situation(d *model.Deal) uint64 {
	if d == nil {
		return 0
	}
	var holding, settled, deceptive int
	for i := range d.Members {
		m := &d.Members[i]
		holding, settled, deceptive = holding+count(m.Held > 0), settled+count(m.Settled), deceptive+count(m.Deceptive)
	}
	shape := digits(hashText(string(d.State)), count(len(d.Members) > 1), count(d.Stages() > 1), min(d.Stage, 2))
	if d.State.Closed() {
		return digits(shape, count(deceptive > 0), count(deceptive == len(d.Members)), count(d.Members[0].Paid > 0))
	}
	return digits(shape, count(d.Stage == d.Stages()), d.Tries, len(d.Audit), count(holding > 0), min(settled, 2))
}

// digits appends small facts to a hash.
func digits(hash uint64, facts ...int) uint64 {
	for _, fact := range facts {
		hash = hash*13 + uint64(fact)
	}
	return hash
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}

// hashText is FNV-1a, which unlike maphash is the same in every process.
func hashText(s string) uint64 {
	hash := uint64(14695981039346656037)
	for i := range len(s) {
		hash = (hash ^ uint64(s[i])) * 1099511628211
	}
	return hash
}

// Learn takes in a run of which the first judged messages were checked. Unless
// it is nil, waived is the known difference at which the last of them ended it.
func (guide *Guide) Learn(run *Run, judged int, waived *model.Rule) {
	if waived != nil {
		judged--
		guide.hit(run.Outcomes[judged], run.marks[judged], waived)
	}
	newest := -1
	for i, k := range run.marks[:judged] {
		if i < longestParent && guide.seen[k.features[situationFeature]] == 0 && len(run.Outcomes[i].Deals) > 0 {
			newest = i
		}
		for _, feature := range k.features {
			if guide.seen[feature] == math.MaxUint16 {
				guide.fade()
			}
			guide.seen[feature]++
		}
		guide.pass(run.Outcomes[i], k)
	}
	if newest > 0 {
		guide.keep(run, newest)
	}
}

// fade halves the counts, and keeps those that aren't 0 so.
func (guide *Guide) fade() {
	for i, n := range guide.seen {
		guide.seen[i] = n - n/2
	}
}

// keep saves a run up to its novel message, without the messages that changed nothing.
func (guide *Guide) keep(run *Run, novel int) {
	parent := &Run{Init: run.Init, style: run.style}
	for i, o := range run.Outcomes[:novel+1] {
		closes := slices.ContainsFunc(o.Deals, func(d *model.Deal) bool { return d.State.Closed() })
		if i == novel && closes {
			break // what is worth exploring is the state before
		}
		if len(o.Deals) > 0 || o.Reply.OK && run.Messages[i].Type() == protocol.TypeTick {
			parent.Messages, parent.marks = append(parent.Messages, run.Messages[i]), append(parent.marks, run.marks[i])
		}
	}
	if len(guide.corpus) < corpusSize {
		guide.corpus = append(guide.corpus, nil)
	}
	guide.corpus[guide.kept%corpusSize] = parent
	guide.kept++
}

// parent now and then picks a kept run to extend, mostly a recent one, since those reached the rarest states.
func (guide *Guide) parent(d dice) *Run {
	if guide == nil || len(guide.corpus) == 0 || !d.percent(25) {
		return nil
	}
	age := min(d.IntN(len(guide.corpus)), d.IntN(len(guide.corpus)))
	return guide.corpus[(guide.kept-1-age)%corpusSize]
}

// drafts is how many candidates are worth comparing.
func (guide *Guide) drafts() int {
	if guide == nil || guide.kept == 0 {
		return 1
	}
	return 2
}
