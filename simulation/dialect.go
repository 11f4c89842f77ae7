package simulation

import (
	"context"
	"fmt"
	"slices"
	"strings"

	strategies "github.com/dealverify/dealverify/internal/strategy"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

func (s Scenario) world() protocol.Init {
	return protocol.Init{Version: s.Version, Funds: s.Funds, Dialect: s.Dialect}
}

func (s Scenario) format() int {
	if s.Dialect != nil {
		return dialectFormat
	}
	return formatVersion
}

func (s Scenario) validateDialect() error {
	if s.Dialect == nil {
		return nil
	}
	if s.Version != "" && s.Version != s.Dialect.Base {
		return fmt.Errorf("dialect: its base is %s, and the protocol_version is %s", s.Dialect.Base, s.Version)
	}
	if err := model.ValidateDialect(s.Dialect); err != nil {
		return fmt.Errorf("dialect: %w", err)
	}
	return nil
}

// lackedBy says what the scenario needs and the rules lack, or is "".
func (s Scenario) lackedBy(rules *protocol.Dialect) string {
	pooled := len(s.Terms.Pool.Parties) > 0
	switch {
	case len(s.Terms.Consideration.Stages) > 0 && !rules.Graduated:
		return "graduated terms"
	case pooled && !rules.Pools:
		return "pools"
	case pooled && rules.PoolOffers != protocol.PoolOffersEach:
		return "pools whose members each make an offer"
	}
	return ""
}

// unworded is a world under the scenario's dialect that answers in the base's words, or nil if there is no dialect.
func unworded(s Scenario) *model.World {
	if s.Dialect == nil {
		return nil
	}
	plain, base := *s.Dialect, protocol.Preset(s.Version)
	plain.States, plain.Errors, plain.MutationReply = base.States, base.Errors, base.MutationReply
	s.Dialect = &plain
	return model.New(s.world())
}

// inOurWords takes from ours each part in which got is as the dialect words it. A part that is wrong stays as it is.
func inOurWords(got, theirs, ours protocol.Reply) protocol.Reply {
	if got.State == theirs.State {
		got.State = ours.State
	}
	if got.OK == theirs.OK && sameError(got.Error, theirs.Error) {
		got.OK, got.Error = ours.OK, ours.Error
	}
	for i, e := range got.Events {
		k := slices.IndexFunc(theirs.Events, func(want protocol.Event) bool {
			return want.Type == e.Type && want.OfferID == e.OfferID && want.State == e.State
		})
		if k >= 0 {
			got.Events[i].State = ours.Events[k].State
		}
	}
	return got
}

func sameError(a, b *protocol.Error) bool {
	return a == b || a != nil && b != nil && a.Kind == b.Kind && a.Code == b.Code
}

// relayed gives a message another sender, if the dialect takes its type away from the role that usually sends it.
func (s *session) relayed(m protocol.Message) protocol.Message {
	deal := s.rules.Deal(m.OfferID())
	if s.scenario.Dialect == nil || deal == nil {
		return m
	}
	return strategies.Relayed(s.scenario.Dialect, deal, m)
}

// changedByDialect lists how the outcome misses the expected one, if the dialect is the whole cause:
// the model gives that outcome under it, and the expected one under its base.
func (r *Result) changedByDialect(ctx context.Context) ([]string, error) {
	differences := r.Expected.differences(r.Outcome)
	base := r.Scenario
	base.Dialect = nil
	if r.Dialect == nil || differences == nil || r.origin.Outside || r.cutShort() || base.lackedBy(base.world().Rules()) != "" {
		return nil, nil
	}
	byTheRules := Config{Target: new(modelTarget)}
	inDialect, err := playAll(ctx, r.Scenario, byTheRules)
	if err != nil || inDialect.Observed() != r.Observed() {
		return nil, err
	}
	inBase, err := playAll(ctx, base, byTheRules)
	if err != nil || r.Expected.differences(inBase.Outcome) != nil {
		return nil, err
	}
	return differences, nil
}

// modelTarget answers as the rules do.
type modelTarget struct{ world *model.World }

// Init implements [protocol.Target].
func (t *modelTarget) Init(world protocol.Init) (protocol.Profile, error) {
	t.world = model.New(world)
	return protocol.Profile{}, nil
}

// Send implements [protocol.Target].
func (t *modelTarget) Send(m protocol.Message) (protocol.Reply, error) { return t.world.Handle(m), nil }

// Dialects lists those under which the battery's scenarios ran, without the presets.
func (b *Battery) Dialects() (dialects []*protocol.Dialect) {
	for _, r := range b.Results {
		if r.Dialect != nil && !slices.ContainsFunc(dialects, r.Dialect.Equal) {
			dialects = append(dialects, r.Dialect)
		}
	}
	return dialects
}

// Changes says, of each scenario whose outcome a dialect changes, how.
func (b *Battery) Changes() (notes []string) {
	for _, r := range b.Results {
		if note := r.Name + ": " + strings.Join(r.Changed, "; "); r.Changed != nil && !slices.Contains(notes, note) {
			notes = append(notes, note)
		}
	}
	return notes
}
