package linearize

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/internal/generators"
	"github.com/dealverify/dealverify/internal/greeting"
	"github.com/dealverify/dealverify/internal/limit"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// Config says what to search, and for how long.
type Config struct {
	Target   protocol.Target    // its Send must be safe for concurrent callers
	Versions []protocol.Version // nil for each that the target has
	Dialect  *protocol.Dialect  // if set, it stands in for Versions
	Options  checker.Options
	Clients  int  // at least 2
	Crash    bool // kill the target under load; it must be a [*Server]

	// Seed fixes the messages. How they interleave is up to the scheduler.
	Seed int64
	// The search ends after Checks histories or after Duration, whichever is set and comes first.
	Checks   int
	Duration time.Duration
	// TimeLimit bounds the judging of each history. 0 is no limit.
	TimeLimit time.Duration

	// Progress, if set, is called after each history, and before a failure is shrunk.
	Progress func(report *Report, shrinking bool)

	races map[protocol.Version]*pairRaces
}

// Counts say how concurrent some histories really were.
type Counts struct {
	Histories  int `json:"histories"`
	Calls      int `json:"calls"`
	Overlapped int `json:"overlapped_calls"` // calls that were open at the same time as another
	Unknown    int `json:"unknown_outcomes"` // calls without a reply
	Kills      int `json:"kills"`
	// Pairs counts the pairs of message types that don't commute in some state, and PairsOverlapped those that a search has seen overlap there.
	Pairs           int `json:"pairs,omitzero"`
	PairsOverlapped int `json:"pairs_overlapped,omitzero"`
}

// Add counts one history.
func (c *Counts) Add(r *Result) {
	c.Histories++
	c.Calls += len(r.History.Steps)
	c.Overlapped += r.Overlapped
	c.Unknown += r.Unknown
	c.Kills += Restarts(r.History)
}

// NoOverlap is why a run in which the calls came one at a time is no pass.
const NoOverlap = "no two calls overlapped, so no race was tested: run more histories, or on more cores"

// Report is what a search did.
type Report struct {
	checker.Tally
	Counts
	Scenes      map[string]int     // how many histories each kind of race made
	MissedPairs []string           // those of Pairs that never overlapped, such as "Offer/Tick"
	Lacks       []protocol.Version // the versions that the target turned down
	Elapsed     time.Duration      // not counting the shrinking
	Found       *Counterexample    // nil if nothing failed
	Incomplete  string             // why it is no pass, even though nothing failed
}

// Search generates races and judges their histories, until one fails. It shrinks that one.
// If the target stops answering Init, it returns the error with the report so far.
func Search(ctx context.Context, config Config) (*Report, error) {
	defer allowSecondThread()()
	report := &Report{Scenes: map[string]int{}}
	versions, err := config.greet(report)
	report.expectPairs(config.pairs(versions))
	for began := time.Now(); err == nil && ctx.Err() == nil && !config.spent(report, len(versions)); {
		version := versions[report.Histories%len(versions)]
		name, pair, plan := config.plan(version, report.Histories)
		var result *Result
		result, err = check(ctx, config.Target, plan, config.Options, config.TimeLimit)
		if err != nil {
			break
		}
		report.Elapsed = time.Since(began)
		report.add(name, result)
		if name == pairScene && result.pairOverlapped() {
			report.seePair(pair)
		}
		if config.Progress != nil {
			config.Progress(report, result.Failed())
		}
		if result.Failed() {
			report.Found = Shrink(ctx, config.Target, result, config.Options)
			return report, nil
		}
	}
	if ctx.Err() != nil {
		report.Incomplete = limit.WhyEnded(ctx)
		return report, nil
	}
	if report.Incomplete == "" && report.Overlapped == 0 {
		report.Incomplete = NoOverlap
	}
	return report, err
}

// Rerun runs a history on the target with the same overlap, as [Run] does, again and again until it fails or
// the config's Checks or Duration are spent. It passes each result to each, and returns the last.
func Rerun(ctx context.Context, config Config, history traces.Transcript, each func(*Result)) (*Result, error) {
	defer allowSecondThread()()
	var done Report
	for began := time.Now(); ; {
		result, err := check(ctx, config.Target, history, config.Options, config.TimeLimit)
		if err != nil {
			return nil, err
		}
		each(result)
		done.Counts.Add(result)
		done.Elapsed = time.Since(began)
		if result.Failed() || result.Incomplete != "" {
			return result, nil
		}
		if config.spent(&done, 1) || config.Checks <= 0 && config.Duration <= 0 {
			if done.Overlapped == 0 && len(Waves(history)) < len(history.Steps) {
				result.Incomplete = NoOverlap
			}
			return result, nil
		}
	}
}

// check runs a plan and judges its history.
func check(ctx context.Context, target protocol.Target, plan traces.Transcript, options checker.Options, timeLimit time.Duration) (*Result, error) {
	if scheduler, ok := target.(Scheduler); ok {
		return scheduler.Interleave(ctx, plan, func(history traces.Transcript) (*Result, error) { return Judge(ctx, history, options) })
	}
	history, err := Run(target, plan)
	if err != nil {
		return nil, err
	}
	ctx, cancel := limit.Time(ctx, timeLimit)
	defer cancel()
	return Judge(ctx, history, options)
}

func (r *Report) add(setUp string, result *Result) {
	r.Scenes[setUp]++
	r.Counts.Add(result)
	result.AddTo(&r.Tally)
	if result.Incomplete != "" {
		r.Incomplete = result.Incomplete
	}
}

func (r *Report) expectPairs(names []string) { r.MissedPairs, r.Pairs = names, len(names) }

func (r *Report) seePair(pair typePair) {
	r.MissedPairs = slices.DeleteFunc(r.MissedPairs, func(name string) bool { return name == pair.String() })
	r.PairsOverlapped = r.Pairs - len(r.MissedPairs)
}

// pairs names those that any of the versions has. A crash test races none.
func (c *Config) pairs(versions []greeting.Answer) (names []string) {
	if c.Crash {
		return nil
	}
	for _, version := range versions {
		for _, pair := range c.racesOf(version).pairs {
			names = append(names, pair.String())
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (c *Config) racesOf(version greeting.Answer) *pairRaces {
	if c.races == nil {
		c.races = map[protocol.Version]*pairRaces{}
	}
	if c.races[version.Version] == nil {
		c.races[version.Version] = findPairs(version)
	}
	return c.races[version.Version]
}

// greet returns the target's answer for each version that the target has.
func (c *Config) greet(report *Report) (versions []greeting.Answer, err error) {
	if c.Clients < 2 || c.Checks <= 0 && c.Duration <= 0 {
		return nil, errors.New("a search needs at least 2 clients, and a number of checks or a duration")
	}
	has, lacks, err := greeting.Exchange(c.Target, c.Versions, c.Dialect)
	report.Lacks = lacks
	if slices.ContainsFunc(has, func(a greeting.Answer) bool { return predicateFor(a.Profile) == "" }) {
		return nil, errors.New("the target omits every predicate, so no deal can be offered")
	}
	return has, err
}

// spent reports whether the checks or the time are used up. However short the time, each version gets a history.
func (c *Config) spent(report *Report, versions int) bool {
	outOfChecks := c.Checks > 0 && report.Histories >= c.Checks
	outOfTime := c.Duration > 0 && report.Elapsed >= c.Duration
	return outOfChecks || outOfTime && report.Histories >= versions
}

// plan writes a history's calls. pair is set if they race one of the model's.
func (c *Config) plan(version greeting.Answer, index int) (name string, pair typePair, plan traces.Transcript) {
	p := newPlanner(generators.Seeded(uint64(c.Seed), uint64(index)), version.Init, version.Profile, c.Clients)
	p.plan.Meta.Seed = c.Seed
	switch {
	case c.Crash:
		name, plan = p.crashPlan()
	case index%pairEvery == pairEvery-1:
		name = pairScene
		pair, plan = c.racesOf(version).plan(p, c.Seed)
	default:
		name, plan = p.racePlan()
	}
	return name, pair, plan
}
