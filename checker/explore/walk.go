package explore

import (
	"context"
	"iter"
	"time"

	"github.com/dealverify/dealverify/checker/shrink"
	"github.com/dealverify/dealverify/internal/loop"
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
	// The paths of a round are played at once and counted in order, so that the first failure is the same for any number of workers.
	pathsPerRound = 256
	// Paths repeat one another more than generated transcripts do, so fewer get the second run of oracle_secrecy.
	secondRunEvery = 32
)

// walk sends the targets every transition of a graph and the follow-ups, and shrinks the first failure in the tour's order.
func (r *runner) walk(x *exploration, progress func()) error {
	x.Walk = new(Walk)
	start := time.Now()
	sentBefore := r.Tally.Messages
	defer func() {
		x.Walk.Messages = r.Tally.Messages - sentBefore
		x.Walk.Seconds = time.Since(start).Seconds()
	}()
	tour, err := newTour(x.search)
	if err != nil {
		r.CutShort = err
		return nil
	}
	x.Walk.FollowUps = len(tour.followUps)
	next, stop := iter.Pull(tour.paths())
	defer stop()
	for {
		var paths []path
		for len(paths) < pathsPerRound {
			p, ok := next()
			if !ok {
				break
			}
			paths = append(paths, p)
		}
		round := r.playRound(x.init, paths)
		if err := r.addRound(x, round); err != nil || r.Failure != nil {
			return err
		}
		r.CutShort = r.workers.stopped()
		if r.CutShort != nil || len(paths) < pathsPerRound {
			return nil
		}
		progress()
	}
}

// playRound plays paths until one fails. Those that it did not come to are left zero.
func (r *runner) playRound(init protocol.Init, paths []path) []pathResult {
	ctx, stop := context.WithCancel(r.workers.ctx)
	defer stop()
	round := make([]pathResult, len(paths))
	players := &workers{ctx: ctx, count: len(r.Targets)}
	_ = players.each(len(paths), func(worker, i int) { // the caller finds out why they stopped
		options := loop.WithSecondRun(r.Options, i%secondRunEvery == 0)
		round[i] = play(r.Targets[worker], init, paths[i], options)
		if round[i].err != nil || round[i].failure() != nil {
			stop()
		}
	})
	return round
}

// addRound counts a round's paths up to its first failure, and shrinks that.
func (r *runner) addRound(x *exploration, round []pathResult) error {
	ctx := r.workers.ctx
	var recent []traces.Transcript
	for _, w := range round {
		if ctx.Err() != nil && w.unanswered() {
			return nil // the target was stopped with the search
		}
		if w.err != nil && r.Failure == nil {
			return w.err
		}
		if r.Failure == nil {
			x.Walk.Agreed += w.agreed
			if w.followedUp {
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
		// A crash also fails the paths that were queued with the one that caused it. So a failure
		// that never repeats (Once) is kept only until a later one does.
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
