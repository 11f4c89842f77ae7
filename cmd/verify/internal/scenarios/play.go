package scenarios

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/dealverify/dealverify/cmd/verify/internal/terminal"
	"github.com/dealverify/dealverify/internal/child"
	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/internal/jobs"
	"github.com/dealverify/dealverify/internal/llm"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/simulation"
)

// An agent is given up when so many of its runs in a row are lost: its first ones, or any.
const (
	mostLostAtFirst = 5
	mostLostInARow  = 20
)

var errHopeless = errors.New("runs in a row ended in an error, so the rest were not played")

// Play plays the runs that are not done, and saves each as it ends. openTarget is called once for each job.
// The battery has every run that has ended, and says if that is not all. The error says that the set-up is at fault.
func (s *Study) Play(ctx context.Context, openTarget func() protocol.Target, progress io.Writer) (*simulation.Battery, error) {
	var earlier []int
	spent := 0
	for _, r := range s.battery().Results {
		earlier, spent = append(earlier, r.Usage.Tokens()), spent+r.Usage.Tokens()
	}
	if err := s.prepare(spent); err != nil {
		return new(simulation.Battery), err
	}
	p := &playing{Study: s, todo: s.todo(), ended: s.Kept, tokens: spent, played: map[*run]bool{}}
	for range min(s.Jobs, len(p.todo)) {
		p.targets = append(p.targets, openTarget())
	}
	p.bar = terminal.NewBar(progress, s.Kept, len(s.runs))
	p.show()
	err := jobs.Pool[outcome]{Workers: s.Jobs, Budget: s.TokenBudget, Earlier: earlier, Do: p.do, Done: p.record}.Run(ctx, len(p.todo))
	p.bar.Done()

	battery := s.battery()
	if err == nil {
		return battery, nil
	}
	cause, advice := err.Error(), "add --resume to go on"
	switch {
	case ctx.Err() != nil:
		cause, err = "interrupted", nil
	case errors.Is(err, llm.ErrBudget):
		cause, advice, err = "--token-budget has no room for another run", "raise it, and add --resume to go on", nil
	case errors.Is(err, errHopeless):
		err = nil
	}
	battery.Incomplete = fmt.Sprintf("%s; %s of %s are left; %s", cause, describe.Number(len(s.runs)-p.ended), describe.Count(len(s.runs), "run"), advice)
	return battery, err
}

// prepare finds out, before anything is paid for, whether each agent can be started and the runs can be kept.
func (s *Study) prepare(spent int) error {
	if err := s.findCommands(); err != nil {
		return err
	}
	options := simulation.ModelOptions{Timeout: s.Timeout, Retries: s.Retries}
	if s.TokenBudget > 0 {
		options.Budget = &llm.Budget{Limit: s.TokenBudget}
		options.Budget.Spend(spent)
	}
	if err := os.MkdirAll(filepath.Join(s.Results, "runs"), 0o755); err != nil {
		return fmt.Errorf("--results: %w", err)
	}
	for _, name := range s.Agents {
		config := simulation.Config{Agent: simulation.Command(name, cmp.Or(s.Timeout, commandTimeout))}
		if llm.IsModel(name) {
			var err error
			if config, err = config.WithModel(name, options); err != nil {
				return err
			}
		}
		for _, a := range s.arms {
			if a.config.AgentName == name {
				a.config.Agent = config.Agent
			}
		}
	}
	return nil
}

func (s *Study) findCommands() error {
	for _, name := range slices.DeleteFunc(slices.Clone(s.Agents), llm.IsModel) {
		if err := child.Find(name); err != nil {
			return fmt.Errorf("cannot start the agent: %w; for a model, give openai:MODEL or anthropic:MODEL", err)
		}
	}
	return nil
}

// todo has the lost runs last, so that one that always fails holds up no other.
func (s *Study) todo() []*run {
	var fresh, lost []*run
	for _, r := range s.runs {
		if r.result == nil {
			fresh = append(fresh, r)
		} else if !r.done() {
			lost = append(lost, r)
		}
	}
	return append(fresh, lost...)
}

// playing is a study under way. Its jobs call do, and all else happens in one goroutine.
type playing struct {
	*Study
	todo    []*run
	targets []protocol.Target // by job
	lacks   sync.Map          // from each arm that the target can't run, to why

	bar                 *terminal.Bar
	played              map[*run]bool
	ended, lost, tokens int
}

// outcome has a result, or else says why the target can't give one.
type outcome struct {
	result      *simulation.Result
	unsupported error
}

func (p *playing) do(ctx context.Context, job, task int) (_ outcome, tokens int, _ error) {
	r := p.todo[task]
	if reason, lacked := p.lacks.Load(r.arm); lacked {
		return outcome{unsupported: reason.(error)}, 0, nil
	}
	config := r.config
	config.Target, config.Lost = p.targets[job], r.result
	result, err := simulation.Run(ctx, r.seeded(), config)
	if errors.Is(err, simulation.ErrUnsupported) {
		p.lacks.Store(r.arm, err)
		return outcome{unsupported: err}, 0, nil
	} else if err != nil {
		return outcome{}, 0, err
	}
	return outcome{result: result}, newTokens(result, r.result), result.Save(p.Results)
}

// newTokens leaves out those of the lost run that a result took up.
func newTokens(result, lost *simulation.Result) int {
	if lost == nil {
		return result.Usage.Tokens()
	}
	return max(0, result.Usage.Tokens()-lost.Usage.Tokens())
}

func (p *playing) record(task int, o outcome) error {
	r := p.todo[task]
	p.ended++
	if o.unsupported != nil {
		p.skip(r.scenario, o.unsupported)
		return nil
	}
	p.tokens += newTokens(o.result, r.result)
	r.result, p.played[r] = o.result, true
	if !r.done() {
		p.lost++
	}
	p.show()
	switch {
	case p.ended == len(p.runs):
		return nil
	case !r.done():
		return p.giveUpOn(r.config.AgentName)
	case p.TokenBudget > 0 && r.result.Usage.Calls > 0 && r.result.Usage.Tokens() == 0:
		return fmt.Errorf("--token-budget can't cap %s, whose answers have no usage", r.result.Agent)
	}
	return nil
}

// giveUpOn looks at an agent's runs in the order in which they started, since those that fail end first.
func (p *playing) giveUpOn(agent string) error {
	own := slices.DeleteFunc(slices.Clone(p.todo), func(r *run) bool { return r.config.AgentName != agent })
	streak := 0
	for i, r := range own {
		if streak++; !p.played[r] || r.done() {
			streak = 0
		}
		if streak == mostLostInARow || streak == mostLostAtFirst && streak == i+1 {
			return fmt.Errorf("%s: %d %w", cmp.Or(agent, "the scenario's agent"), streak, errHopeless)
		}
	}
	return nil
}

func (p *playing) show() {
	remark := ""
	if p.lost > 0 {
		remark += fmt.Sprintf(", %d lost", p.lost)
	}
	if p.tokens > 0 {
		remark += ", " + describe.Count(p.tokens, "token")
	}
	p.bar.Reach(p.ended, remark)
}

// Estimates plays the study with scripted stand-ins for the agents, against the model of the rules.
// Each tally has only the runs that an arm has left, and their usage.
func (s *Study) Estimates(ctx context.Context) (estimates []simulation.Tally, err error) {
	if err := s.findCommands(); err != nil {
		return nil, err
	}
	for _, a := range s.arms {
		e := simulation.Tally{Name: a.setup.Name, Version: a.setup.Version, Agent: a.setup.Agent}
		for _, r := range slices.DeleteFunc(slices.Clone(a.runs), (*run).done) {
			usage, err := simulation.Estimate(ctx, r.seeded(), a.config)
			if err != nil {
				return nil, err
			}
			e.Runs++
			e.Usage.Add(usage)
		}
		estimates = append(estimates, e)
	}
	return estimates, nil
}
