package explore

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"time"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/shrink"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// Walk says how far a target was taken through a graph.
type Walk struct {
	// Agreed counts the transitions at which the target's reply passed. The rest differ in a way
	// that is waived, lie beyond one that does, or were not reached before the walk ended.
	Agreed int `json:"agreed"`
	// FollowUps counts the runs that take a transition and go on to the deal's end, to bring out
	// state that no Query shows. FollowUpsAgreed counts those in which every reply passed.
	FollowUps       int `json:"follow_ups"`
	FollowUpsAgreed int `json:"follow_ups_agreed"`

	Messages int     `json:"messages"`
	Seconds  float64 `json:"seconds"`
}

const (
	pathsPerRound = 256
	// Beside the comparison with the model, the second run of oracle_secrecy adds little, so few legs get one.
	secondRunEvery = 32
)

// pathResult is what came of one leg.
type pathResult struct {
	results    []*checker.Result // only the last can fail
	agreed     int
	followedUp bool // it is a follow-up, and every reply passed
	err        error
}

// walk sends the targets every transition of a graph and the follow-ups, and shrinks the first failure in the tour's order.
func (r *runner) walk(x *exploration, progress func()) error {
	x.Walk = new(Walk)
	start, before := time.Now(), r.Tally.Messages
	defer func() { x.Walk.Messages, x.Walk.Seconds = r.Tally.Messages-before, time.Since(start).Seconds() }()
	var tour *tour
	if tour, r.CutShort = newTour(x.search); r.CutShort != nil {
		return nil
	}
	x.Walk.FollowUps = len(tour.followUps)
	next, stop := iter.Pull(tour.paths())
	defer stop()
	for {
		var paths []path
		for len(paths) < pathsPerRound {
			l, ok := next()
			if !ok {
				break
			}
			paths = append(paths, l)
		}
		round, cut := r.playRound(x.init, paths)
		if err := r.addRound(x, round); err != nil || r.Failure != nil {
			return err
		}
		if r.CutShort = cmp.Or(context.Cause(r.workers.ctx), cut); r.CutShort != nil || len(paths) < pathsPerRound {
			return nil
		}
		progress()
	}
}

// playRound plays legs until one fails. Those that it did not come to are left zero.
func (r *runner) playRound(init protocol.Init, paths []path) (round []pathResult, cut error) {
	ctx, stop := context.WithCancel(r.workers.ctx)
	defer stop()
	round = make([]pathResult, len(paths))
	players := &workers{ctx: ctx, count: len(r.Targets), maxMemory: r.MaxMemory}
	cut = players.each(len(paths), func(worker, i int) {
		options := r.Options
		options.SingleRun = !options.PropertiesOnly && i%secondRunEvery != 0
		if round[i] = play(r.Targets[worker], init, paths[i], options); round[i].err != nil || round[i].failure() != nil {
			stop()
		}
	})
	return round, cut
}

func (w pathResult) failure() *checker.Result {
	if n := len(w.results); n > 0 && w.results[n-1].Failure != nil {
		return w.results[n-1]
	}
	return nil
}

// play checks a leg. If a waived difference ends it at a message that changes nothing in the
// model, it is played again without the messages so far that change nothing.
func play(target protocol.Target, init protocol.Init, l path, options checker.Options) (w pathResult) {
	for {
		result, err := checker.Check(target, traces.New(init, l.messages), options)
		if w.err = err; err != nil {
			return w
		}
		w.results = append(w.results, result)
		w.followedUp = l.followUp && result.Failure == nil && result.Judged == len(l.purposes) &&
			!slices.ContainsFunc(result.Excused, func(e checker.Excused) bool { return e.Rule != nil })
		var rest path
		for i, purpose := range l.purposes {
			judged := i < result.Judged
			waived := slices.ContainsFunc(result.Excused, func(e checker.Excused) bool { return e.Step == i && e.Rule != nil })
			if judged && purpose.isNewTransition() && !waived && (result.Failure == nil || i < result.Failure.Step) {
				w.agreed++
			}
			if !judged {
				rest.messages, rest.purposes = append(rest.messages, l.messages[i]), append(rest.purposes, purpose)
			} else if purpose.changesState() {
				rest.messages, rest.purposes = append(rest.messages, l.messages[i]), append(rest.purposes, revisit)
			}
		}
		if result.Failure != nil || result.EndedBy() == nil || result.Judged == len(l.purposes) || l.purposes[result.Judged-1].changesState() {
			return w
		}
		l = rest
	}
}

func (r *runner) addRound(x *exploration, round []pathResult) error {
	ctx := r.workers.ctx
	var recent []traces.Transcript
	for _, w := range round {
		if ctx.Err() != nil && (w.err != nil || w.failure() != nil && w.failure().Failure.Fault != nil) {
			return nil // the target was stopped with the search
		}
		if w.err != nil && r.Failure == nil {
			return w.err
		}
		if r.Failure == nil {
			if x.Walk.Agreed += w.agreed; w.followedUp {
				x.Walk.FollowUpsAgreed++
			}
			for _, result := range w.results {
				r.Tally.Add(result)
			}
		}
		found := w.failure()
		if found == nil {
			if len(w.results) > 0 {
				recent = []traces.Transcript{traces.New(x.init, w.results[0].Transcript.Messages())}
			}
			continue
		}
		// When a process dies, the transcripts queued beside the guilty one may seem to fail too.
		shrunk := shrink.Failure(ctx, shrink.Job{Target: r.Targets[0], Found: found, Options: r.Options, Recent: recent})
		if r.Failure == nil || !shrunk.Once {
			r.Failure = shrunk
		}
		if !shrunk.Once {
			break
		}
	}
	if r.Failure != nil {
		r.Tally.Fail(r.Failure.Failure)
	}
	return nil
}
