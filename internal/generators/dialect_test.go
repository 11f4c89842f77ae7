package generators_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/internal/generators"
	"github.com/dealverify/dealverify/internal/testkit/sample"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// runsUntil generates guided runs until one is enough, and returns how many it took, or 0 if the most did not do.
func runsUntil(config generators.Config, most int, enough func(*generators.Run) bool) int {
	config.Guide = new(generators.Guide)
	for index := range most {
		run := generators.Generate(generators.Seeded(1, uint64(index)), config)
		if enough(run) {
			return index + 1
		}
		config.Guide.Learn(run, len(run.Messages), nil)
	}
	return 0
}

// unreached lists the rules of the dialect that no run reaches, apart from those excused.
func unreached(t *testing.T, dialect *protocol.Dialect, profile protocol.Profile, excused ...string) []string {
	t.Helper()
	var left []string
	for _, rule := range model.Rules() {
		if rule.InDialect(dialect) && !slices.Contains(excused, rule.ID) {
			left = append(left, rule.ID)
		}
	}
	var reached model.RuleSet
	runsUntil(generators.Config{Dialect: dialect, Profile: profile}, 3000, func(run *generators.Run) bool {
		for i, o := range run.Outcomes {
			reached.Merge(o.Rules)
			if omitted := o.Omitted(run.Messages[i], profile); omitted != "" {
				t.Fatalf("%s uses %s", run.Messages[i], omitted)
			}
		}
		left = slices.DeleteFunc(left, func(id string) bool { return reached.Has(model.Lookup(id)) })
		return len(left) == 0
	})
	for rule := range reached.All() {
		assert.True(t, rule.InDialect(dialect), "%s is reached, but not listed", rule.ID)
	}
	return left
}

func TestEveryRuleOfADialectIsReached(t *testing.T) {
	for seed := range 12 { // all of sample.DrawnDialects pass too, but take a minute
		assert.Empty(t, unreached(t, sample.Dialect(seed), protocol.Profile{}), "dialect %d", seed)
	}
}

func TestEveryTypeOfMessageIsAcceptedFromEachOfItsSenders(t *testing.T) {
	dialects := []*protocol.Dialect{protocol.Preset(protocol.V02), protocol.Preset(protocol.V03)}
	for seed := range 12 {
		dialects = append(dialects, sample.Dialect(seed))
	}
	for _, dialect := range dialects {
		type sent struct{ messageType, role string }
		left := map[sent]bool{}
		for _, messageType := range model.MessageTypes(dialect) {
			left[sent{messageType.Name, protocol.Anyone}] = true
			for _, role := range messageType.Senders {
				left[sent{messageType.Name, role}] = true
			}
		}
		if dialect.SupersedeAgent == protocol.Same { // the agent can't offer terms of which it is the agent
			delete(left, sent{protocol.TypeOfferSupersede, protocol.RoleAgent})
		}
		runsUntil(generators.Config{Dialect: dialect}, 1000, func(run *generators.Run) bool {
			world := model.New(run.Init)
			for _, m := range run.Messages {
				role := m.From()
				if d := world.Deal(m.OfferID()); d != nil && role != protocol.Oracle {
					role = d.Role(role)
				} else if m.Type() == protocol.TypeOffer {
					role = protocol.RoleCounterparty
				}
				if outcome := world.Apply(m); outcome.Accepted() {
					delete(left, sent{m.Type(), role})
					delete(left, sent{m.Type(), protocol.Anyone})
				}
			}
			return len(left) == 0
		})
		assert.Empty(t, left, dialect.Changes().String())
	}
}

// tellsApart reports whether the run gets another reply under the other dialect.
func tellsApart(other *protocol.Dialect) func(*generators.Run) bool {
	return func(run *generators.Run) bool {
		init := run.Init
		init.Dialect = other
		world := model.New(init)
		for i, m := range run.Messages {
			if !world.Handle(m).Object().Equal(run.Outcomes[i].Reply.Object()) {
				return true
			}
		}
		return false
	}
}

func TestEachOptionsDifferenceComesUpUnderEitherValue(t *testing.T) {
	withValue := func(option protocol.Option, v protocol.Value) *protocol.Dialect {
		return sample.ParseDialect(fmt.Sprintf(`{%q: %s}`, option.Name, v))
	}
	for _, option := range protocol.Options() {
		if option.Name == "error_order" {
			continue // it changes no reply of the model, only which others are tolerated
		}
		values := sample.OptionValues(option)
		if option.Name == "tries" {
			values = option.Choices
		}
		for i, v := range values {
			a, b := withValue(option, v), withValue(option, values[(i+1)%len(values)])
			assert.Positive(t, runsUntil(generators.Config{Dialect: a}, 300, tellsApart(b)), "%s against %s", a.Changes(), b.Changes())
			if len(b.Closers) > 0 || len(a.Closers) == 0 { // without a closer, nothing says what it would be called
				assert.Positive(t, runsUntil(generators.Config{Dialect: b}, 300, tellsApart(a)), "%s against %s", b.Changes(), a.Changes())
			}
		}
	}
}

func TestARunCarriesItsDialectUnlessThatIsAPreset(t *testing.T) {
	generate := func(config generators.Config) *generators.Run {
		return generators.Generate(generators.Seeded(1), config)
	}
	dialect := sample.ParseDialect(`{"base": "v0.2", "tries": 5}`)
	run := generate(generators.Config{Dialect: dialect})
	assert.Same(t, dialect, run.Init.Dialect)
	assert.Equal(t, protocol.V02, run.Init.Version)

	preset := generate(generators.Config{Dialect: protocol.Preset(protocol.V02)})
	assert.Nil(t, preset.Init.Dialect)
	assert.Equal(t, generate(generators.Config{Version: protocol.V02}).Messages, preset.Messages)
}

func TestNoRunTurnsOnTheCaseOfLettersBeyondASCII(t *testing.T) {
	dialect := sample.ParseDialect(`{"claims_match": "ignore_case"}`)
	world := model.New(dialect.Init())
	item := protocol.Item{ID: "i1", Predicate: protocol.ClaimContains, Text: "caf\u00e9"}
	world.Apply(protocol.Offer("d1", "C1", protocol.Terms{Version: protocol.V03, Checklist: []protocol.Item{item}, Cash: 1, Expires: 1, Deadline: 1}))
	world.Apply(protocol.Accept("d1", "A"))
	world.Apply(protocol.Hold("d1", "E", "", 1))
	for claim, unspecified := range map[string]bool{"CAF\u00c9": true, "CAF\u00e9": false, "tea": false} {
		assert.Equal(t, unspecified, world.Try(protocol.Disclose("d1", "A", []string{claim}, nil)).Unspecified(), claim)
	}
	eachMessage(generators.Config{Dialect: dialect}, 1000, func(run *generators.Run, i int) {
		if run.Outcomes[i].Unspecified() {
			t.Fatal(run.Messages[i])
		}
	})
}

func TestNextInClosesAnyDealOfADialect(t *testing.T) {
	for seed := range 20 {
		dialect := sample.Dialect(seed)
		world := model.New(dialect.Init())
		d := world.Apply(sample.Lump(dialect.Base, sample.Held)[0]).Deals[0]
		for ; !d.State.Closed(); d = world.Deal(d.ID) {
			require.True(t, world.Apply(generators.NextIn(dialect, d)).Accepted(), "dialect %d in %s", seed, d.State)
		}
		assert.Equal(t, protocol.ClosedSettled, d.State)
	}
}
