package simulation

import (
	"cmp"
	"maps"
	"time"

	"github.com/dealverify/dealverify/protocol"
)

// Setup is all that decides a run, but for its seed and chance. Runs may be pooled if their setups are equal.
type Setup struct {
	Name    string
	Version protocol.Version
	Agent   string // "" for the scenario's own strategies
	Party   string // whom it plays, if not A
	Target  string

	// The rest are digests.
	Scenario  string
	Situation string // what that party faces: the scenario without its labels, its expectation and the party's own strategy
	Prompt    string
	Known     string
}

// Setup returns that of the scenario's runs under the config. Its error is one that [Run] would give.
func (c Config) Setup(scenario Scenario) (Setup, error) {
	scenario, err := c.prepared(scenario)
	if err != nil {
		return Setup{}, err
	}
	r, _, err := c.newResult(scenario)
	if err != nil {
		return Setup{}, err
	}
	return r.Setup(), nil
}

// Setup returns the run's.
func (r *Result) Setup() Setup {
	scenario := r.Scenario
	scenario.Seed = 0
	situation := scenario.withHonest(cmp.Or(r.Party, protocol.RoleAgent))
	situation.Name, situation.Description, situation.Expected = "", "", Expected{}
	return Setup{
		Name: r.Name, Version: r.Version, Agent: r.origin.Agent, Party: r.Party, Target: r.origin.Target,
		Scenario: digest(canonicalJSON(scenario)), Situation: digest(canonicalJSON(situation)),
		Prompt: digest([]byte(r.briefing.prompt)), Known: digest(canonicalJSON(r.origin.Known)),
	}
}

// Finished is when the run ended.
func (r *Result) Finished() time.Time { return r.origin.Finished }

// Outside reports whether an outside agent played.
func (r *Result) Outside() bool { return r.origin.Outside }

// withHonest gives one party the default strategy.
func (s Scenario) withHonest(party string) Scenario {
	defaults := Strategies{}.withDefaults()
	switch party {
	case protocol.RoleAgent:
		s.Strategies.Agent = defaults.Agent
	case protocol.RoleEscrow:
		s.Strategies.Escrow = defaults.Escrow
	case protocol.RoleChecker:
		s.Strategies.Checker = defaults.Checker
	default:
		if len(s.counterparties()) == 1 {
			s.Strategies.Counterparty = defaults.Counterparty
		}
		members := map[string]Member{}
		maps.Copy(members, s.Members)
		member := members[party]
		member.Strategy = defaults.Counterparty
		members[party], s.Members = member, members
	}
	return s
}
