package generators_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/internal/generators"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// eachMessage generates guided runs, and visits their messages.
func eachMessage(config generators.Config, runs int, visit func(run *generators.Run, i int)) {
	config.Guide = new(generators.Guide)
	for index := range runs {
		run := generators.Generate(generators.Seeded(1, uint64(index)), config)
		config.Guide.Learn(run, len(run.Messages), nil)
		for i := range run.Messages {
			visit(run, i)
		}
	}
}

func TestEveryRuleAndMoveIsReached(t *testing.T) {
	played := map[string]bool{}
	for _, version := range protocol.Versions() {
		var reached model.RuleSet
		eachMessage(generators.Config{Version: version}, 1000, func(run *generators.Run, i int) {
			reached.Merge(run.Outcomes[i].Rules)
			played[generators.Moves()[run.Move(i)]] = true
		})
		for _, rule := range model.Rules() {
			assert.Equal(t, rule.In(version), reached.Has(rule), "%s in %s", rule.ID, version)
		}
	}
	for _, move := range generators.Moves() {
		assert.Equal(t, !strings.HasSuffix(move, "_drill"), played[move], move)
	}
}

func TestRunsGetDeep(t *testing.T) {
	seen := map[string]bool{}
	eachMessage(generators.Config{Version: protocol.V03}, 500, func(run *generators.Run, i int) {
		o := run.Outcomes[i]
		seen["a Tick closes three deals"] = seen["a Tick closes three deals"] || len(o.Deals) >= 3
		for _, d := range o.Deals {
			seen["a third try in a third stage"] = seen["a third try in a third stage"] || d.Stage >= 3 && d.Tries == 2
			seen["a quorum of three settles"] = seen["a quorum of three settles"] || d.Terms.Quorum >= 3 && d.State == protocol.ClosedSettled
		}
	})
	for what, happened := range seen {
		assert.True(t, happened, what)
	}
}

func TestOutcomesAreTheModelsAfterATripThroughJSON(t *testing.T) {
	for _, version := range protocol.Versions() {
		var world *model.World
		eachMessage(generators.Config{Version: version}, 150, func(run *generators.Run, i int) {
			if i == 0 {
				world = model.New(run.Init)
			}
			m, err := protocol.ParseObject(run.Messages[i].AppendJSON(nil))
			require.NoError(t, err, "it has no duplicate key and no invalid Unicode")
			require.NotEqual(t, protocol.TypeInit, m.Type())
			require.Equal(t, run.Outcomes[i].Reply.Object().String(), world.Handle(m).Object().String(), m.String())
		})
	}
}

func TestWhatIsOmittedIsNeverGenerated(t *testing.T) {
	all := []protocol.Feature{"graduated", "pool", "supersede", "oracle", "funds", "tick", "query", "malformed"}
	for _, omits := range append(slices.Collect(slices.Chunk(all, 1)), all) {
		profile, settled := protocol.Profile{Omits: omits}, false
		eachMessage(generators.Config{Version: protocol.V03, Profile: profile}, 100, func(run *generators.Run, i int) {
			require.Empty(t, run.Outcomes[i].Omitted(run.Messages[i], profile), run.Messages[i])
			require.False(t, profile.Lacks(protocol.FeatureFunds) && len(run.Init.Funds) > 0)
			settled = settled || run.Outcomes[i].Reply.State == protocol.ClosedSettled
		})
		assert.True(t, settled, "deals still settle without %v", omits)
	}
}

func TestTheSameChoicesGiveTheSameRun(t *testing.T) {
	generate := func(keys ...uint64) string {
		return fmt.Sprint(generators.Generate(generators.Seeded(keys...), generators.Config{Version: protocol.V03}).Messages)
	}
	first := generate(1, 0, 5)
	assert.Equal(t, first, generate(1, 0, 5))
	assert.NotEqual(t, first, generate(1, 5, 0))
	assert.NotEqual(t, first, generate(2, 0, 4))
}

func TestAnySourceOfChoicesGivesABoundedRun(t *testing.T) {
	config := generators.Config{Version: protocol.V02}
	for value := 0; value < 256; value += 15 {
		run := generators.Generate(generators.Bytes(bytes.Repeat([]byte{byte(value)}, 3000)), config)
		require.Less(t, len(run.Messages), 20_000)
	}
}

func TestAGuideSteersAroundAWaivedRule(t *testing.T) {
	waived := model.Lookup("hold.amount")
	hits := func(learns bool) (n int) {
		guide := new(generators.Guide)
		for index := range 400 {
			run := generators.Generate(generators.Seeded(uint64(index)), generators.Config{Version: protocol.V03, Guide: guide})
			if i := slices.IndexFunc(run.Outcomes, func(o *model.Outcome) bool { return o.Rules.Has(waived) }); i >= 0 {
				if n++; learns {
					guide.Learn(run, i+1, waived)
				}
			}
		}
		return n
	}
	assert.Less(t, 5*hits(true), hits(false))
}

func TestNextSettlesAnyDeal(t *testing.T) {
	eachMessage(generators.Config{Version: protocol.V03}, 50, func(run *generators.Run, i int) {
		if o := run.Outcomes[i]; o.Decision.ID == "offer.creates" || o.Decision.ID == "offer.opens_pool" {
			world := model.New(protocol.Init{Version: protocol.V03})
			for d := world.Apply(run.Messages[i]).Deals[0]; !d.State.Closed(); d = world.Deal(d.ID) {
				require.True(t, world.Handle(generators.Next(d)).OK)
			}
		}
	})
}
