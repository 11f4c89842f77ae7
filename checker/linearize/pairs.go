// This file asks the model which races there are: the pairs of message types whose order matters in some state.

package linearize

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	"github.com/dealverify/dealverify/internal/generators"
	"github.com/dealverify/dealverify/internal/greeting"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// pairScene is the name of these races, and pairEvery says that one history in so many has one.
const (
	pairScene = "model_pair"
	pairEvery = 3
)

// typePair is two types of message, in alphabetical order.
type typePair [2]string

func pairOf(a, b protocol.Message) typePair {
	return typePair{min(a.Type(), b.Type()), max(a.Type(), b.Type())}
}

func (p typePair) String() string { return p[0] + "/" + p[1] }

// witness is a state, given by the messages that lead to it, and two messages that don't commute there.
type witness struct {
	setUp []protocol.Message
	a, b  protocol.Message
	force int // how much the two do; a race of two rejections finds little
}

// pairRaces deals out the pairs of one dialect in turn.
type pairRaces struct {
	pairs     []typePair
	witnesses map[typePair][]witness // the most forceful of each
	dealt     int
}

// findPairs tries every two messages of a deal's life against each other, at every point of that life.
func findPairs(version greeting.Answer) *pairRaces {
	r := &pairRaces{witnesses: map[typePair][]witness{}}
	blank := func() *planner { return newPlanner(generators.Seeded(), version.Init, version.Profile, 2) }
	for _, terms := range blank().kindsOfTerms() {
		life, messages := blank().lifeOf(terms)
		world := model.New(version.Init)
		for lived := 0; lived <= len(life); lived++ {
			r.considerAll(world, version, life[:lived], messages)
			if lived < len(life) {
				world.Apply(life[lived])
			}
		}
	}
	r.pairs = slices.SortedFunc(maps.Keys(r.witnesses), func(a, b typePair) int { return cmp.Compare(a.String(), b.String()) })
	return r
}

func (p *planner) kindsOfTerms() []protocol.Terms {
	kinds := []protocol.Terms{p.plainTerms()}
	if p.has(protocol.FeatureGraduated) {
		kinds = append(kinds, p.graduatedTerms())
	}
	if p.has(protocol.FeaturePool) {
		pool := p.poolTerms(2)
		pool.Quorum = len(pool.Pool)
		kinds = append(kinds, pool)
	}
	return kinds
}

// lifeOf returns the honest messages that take a deal to its end, and those with all else that may be sent on the way.
func (p *planner) lifeOf(terms protocol.Terms) (life, messages []protocol.Message) {
	id, dearer := p.newID(), terms
	dearer.Cash, dearer.Stages = terms.Cash+1, nil
	offer := protocol.Offer(id, "C1", terms)
	messages = []protocol.Message{
		offer, protocol.Offer(id, "C1", dearer), protocol.Supersede(id, "C1", p.newID(), p.plainTerms()),
		protocol.Query(id), protocol.Query(""), protocol.Reveal(id), protocol.OutOfChannel("C1", ""),
	}
	p.send(offer)
	for d := (*model.Deal)(nil); d != p.world.Deal(id) && !p.world.Deal(id).State.Closed(); {
		d = p.world.Deal(id)
		for _, m := range slices.Concat(p.nextSteps(id), p.closers(id)) {
			if m = fromASender(p.world, m); !slices.ContainsFunc(messages, m.Equal) {
				messages = append(messages, m)
			}
		}
		p.send(p.awaited(d))
	}
	return p.plan.Messages(), messages
}

// considerAll skips two messages of which neither changes anything, since those commute.
func (r *pairRaces) considerAll(world *model.World, version greeting.Answer, setUp, messages []protocol.Message) {
	acts := make([]bool, len(messages))
	for i, b := range messages {
		acts[i] = changes(world.Try(b), world)
		for j, a := range messages[:i+1] {
			if acts[i] || acts[j] {
				r.consider(world, version, witness{setUp: setUp, a: a, b: b})
			}
		}
	}
}

func changes(o *model.Outcome, before *model.World) bool {
	return len(o.Deals) > 0 || o.Now != before.Now()
}

// consider keeps the witness if the order of its messages shows in a reply or in a deal.
func (r *pairRaces) consider(world *model.World, version greeting.Answer, w witness) {
	inOrder := func(first, second protocol.Message) (earlier, later *model.Outcome, deals []*model.Deal) {
		copied := model.Resume(version.Init, world.Now(), world.Net(), world.Deals()...)
		earlier = copied.Apply(first)
		later = copied.Apply(second)
		return earlier, later, copied.Deals()
	}
	aFirst, bSecond, afterAB := inOrder(w.a, w.b)
	bFirst, aSecond, afterBA := inOrder(w.b, w.a)
	profile := version.Profile
	if cmp.Or(aFirst.Omitted(w.a, profile), aSecond.Omitted(w.a, profile), bFirst.Omitted(w.b, profile), bSecond.Omitted(w.b, profile)) != "" {
		return
	}
	if reflect.DeepEqual(aFirst.Reply, aSecond.Reply) && reflect.DeepEqual(bFirst.Reply, bSecond.Reply) && reflect.DeepEqual(afterAB, afterBA) {
		return
	}
	w.force = force(aFirst, world) + force(bFirst, world)
	pair := pairOf(w.a, w.b)
	switch kept := r.witnesses[pair]; {
	case kept == nil || w.force > kept[0].force:
		r.witnesses[pair] = []witness{w}
	case w.force == kept[0].force:
		r.witnesses[pair] = append(kept, w)
	}
}

// force counts one for a message that is accepted, and one for a message that changes the world.
func force(o *model.Outcome, before *model.World) (n int) {
	if o.Accepted() {
		n++
	}
	if changes(o, before) {
		n++
	}
	return n
}

// plan races the next pair. The seed chooses where the turns start, so that short runs differ.
func (r *pairRaces) plan(p *planner, seed int64) (typePair, traces.Transcript) {
	pair := r.pairs[(uint64(seed)+uint64(r.dealt))%uint64(len(r.pairs))]
	r.dealt++
	w := pick(p, r.witnesses[pair])
	p.newID()
	if slices.Contains(pair[:], protocol.TypeOfferSupersede) {
		p.newID()
	}
	p.send(w.setUp...)
	p.race(w.a, w.b)
	return pair, p.finish()
}

// pairOverlapped reports whether the two clients of a pair's race had their calls open at once.
func (r *Result) pairOverlapped() bool {
	for i, a := range r.History.Steps {
		for j, b := range r.History.Steps {
			if a.Call.Client == 0 && b.Call.Client == 1 && a.Reply != nil && b.Reply != nil && r.spans[i].overlaps(r.spans[j]) {
				return true
			}
		}
	}
	return false
}
