package scenarios

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/internal/llm"
	"github.com/dealverify/dealverify/internal/prompt"
	"github.com/dealverify/dealverify/simulation"
)

// Options say who plays a plan, and how.
type Options struct {
	Base    simulation.Config // all that the agents share, but for the target itself
	Agents  []string          // commands and models; none for the scenarios' own strategies
	Prompt  string            // the models' template; "" for the default
	Timeout time.Duration     // 0 for the default
	Retries int

	Results       string // the folder
	Resume        bool
	Baseline      string // a folder of an earlier study
	Shard, Shards int    // Shards is 0 for the whole study
	Jobs          int
	TokenBudget   int // 0 for no limit
}

const commandTimeout = time.Minute

// Study is a plan with its agents: a list of runs, of which some may be done.
type Study struct {
	Options
	Notes []string // for the summary
	Kept  int      // how many runs were done before

	arms     []*arm
	runs     []*run // seed by seed, so that a study that is cut short has as many of each arm
	skipped  []simulation.Skip
	baseline []*simulation.Result
}

// arm is one scenario, in one version, with one agent.
type arm struct {
	scenario simulation.Scenario
	config   simulation.Config
	setup    simulation.Setup
	place    int // of the scenario in the plan
	runs     []*run
}

type run struct {
	*arm
	seed   int64
	result *simulation.Result // nil until it is played; one that ended in an error, until it is played again
}

func (r *run) done() bool { return r.result != nil && r.result.Status != simulation.Errored }

func (r *run) seeded() simulation.Scenario {
	s := r.scenario
	s.Seed = r.seed
	return s
}

// NewStudy lists the runs, and reads the folders that it is to resume or to compare with. It starts nothing.
func NewStudy(plan *Plan, options Options) (*Study, error) {
	s := &Study{Options: options, skipped: plan.skipped}
	configs, err := options.configs()
	if err != nil {
		return nil, err
	}
	for _, scenario := range plan.Scenarios {
		if err := s.addArms(scenario, configs, plan.named); err != nil {
			return nil, err
		}
	}
	for n := range plan.runs {
		for _, a := range s.arms {
			if s.Shards == 0 || (a.place*plan.runs+n)%s.Shards == s.Shard%s.Shards {
				r := &run{arm: a, seed: a.scenario.Seed + int64(n)}
				s.runs, a.runs = append(s.runs, r), append(a.runs, r)
			}
		}
	}
	if len(s.runs) == 0 && len(s.arms) > 0 {
		return nil, fmt.Errorf("--shard %d/%d has no run; use fewer shards, or more --runs", s.Shard, s.Shards)
	}
	if plan.runs > 1 && len(s.Agents) > 0 && !slices.ContainsFunc(s.arms, func(a *arm) bool { return len(a.scenario.Vary) > 0 }) {
		s.note("every run of a scenario had the same terms and evidence, so its rates are of one prompt; varied_offer and the key vary change them by seed")
	}
	if s.Resume {
		err = s.resume()
	}
	if s.Baseline != "" && err == nil {
		err = s.readBaseline()
	}
	return s, err
}

func (s *Study) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(s.Notes, note) {
		s.Notes = append(s.Notes, note)
	}
}

// configs has one for each agent, without the means to start it.
func (o Options) configs() (configs []simulation.Config, err error) {
	for i, agent := range o.Agents {
		config := o.Base
		config.AgentName = agent
		if slices.Contains(o.Agents[:i], agent) {
			return nil, fmt.Errorf("--agent %s is given twice", llm.Redact(agent))
		}
		if llm.IsModel(agent) {
			if err := llm.Check(agent); err != nil {
				return nil, err
			}
			if config.Prompt = o.Prompt; o.Prompt == "" {
				config.Prompt = prompt.Deal
			}
		}
		configs = append(configs, config)
	}
	if configs == nil {
		configs = append(configs, o.Base)
	}
	return configs, nil
}

// addArms leaves out a scenario that nobody asked for by name, if an outside agent can't tell it from an earlier one.
func (s *Study) addArms(scenario simulation.Scenario, configs []simulation.Config, named bool) error {
	place := len(s.arms) / len(configs)
	for _, config := range configs {
		setup, err := config.Setup(scenario)
		if errors.Is(err, simulation.ErrUnsupported) {
			s.skip(scenario, err)
			return nil
		} else if err != nil {
			return err
		}
		twin := slices.IndexFunc(s.arms, func(a *arm) bool { return a.place < place && a.setup.Situation == setup.Situation })
		if twin >= 0 && len(s.Agents) > 0 {
			same := fmt.Sprintf("%s is the same run as %s, since --agent replaces the only strategy in which they differ", describe.Name(scenario.Name), describe.Name(s.arms[twin].scenario.Name))
			if !named {
				s.note("%s; it was not played", same)
				return nil
			}
			s.note("%s", same)
		}
		s.arms = append(s.arms, &arm{scenario: scenario, config: config, setup: setup, place: place})
	}
	return nil
}

func (s *Study) skip(scenario simulation.Scenario, reason error) {
	if skip := (simulation.Skip{Name: scenario.Name, Version: scenario.Version, Reason: reason.Error()}); !slices.Contains(s.skipped, skip) {
		s.skipped = append(s.skipped, skip)
	}
}

// battery lists the results arm by arm, however they were played.
func (s *Study) battery() *simulation.Battery {
	b := &simulation.Battery{Skipped: s.skipped, Baseline: s.baseline}
	for _, a := range s.arms {
		for _, r := range a.runs {
			if r.result != nil {
				b.Results = append(b.Results, r.result)
			}
		}
	}
	return b
}
