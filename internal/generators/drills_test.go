package generators_test

import (
	"bytes"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/internal/generators"
	"github.com/dealverify/dealverify/internal/testkit/sample"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// eachDrill visits a pass of those drills that cost no more than the most.
func eachDrill(config generators.Config, mostCost int, visit func(*generators.Run)) {
	for i, drill := range generators.Drills() {
		if drill.Cost() <= mostCost {
			visit(drill.Generate(generators.Seeded(uint64(i)), config))
		}
	}
}

const (
	anyCost = 1 << 30
	lowCost = 700
)

// peaks are the most of each thing that a run has had.
type peaks map[string]int64

func (p peaks) note(what string, n int) { p[what] = max(p[what], int64(n)) }

func (p peaks) take(run *generators.Run) {
	closed := 0
	for i, o := range run.Outcomes {
		p.note("bytes of a line", len(run.Messages[i].AppendJSON(nil)))
		p.note("deals closed by one Tick", len(o.Deals))
		p["time"] = max(p["time"], o.Now)
		if view := o.Reply.View; view != nil {
			p.note("balances", len(view.Net))
			p["net"] = max(p["net"], view.Net[protocol.RoleAgent])
		}
		for _, d := range o.Deals {
			if d.State == protocol.ClosedSettled {
				closed++
				p.note("votes", d.Terms.Quorum)
				p.note("stages", d.Stages())
				p.note("items", len(d.Checklist))
				p.note("claims", len(d.Evidence.Claims))
				p.note("artifacts", len(d.Evidence.Artifacts))
			}
		}
	}
	p.note("settled deals", closed)
}

func TestAPassCrossesEachThreshold(t *testing.T) {
	reached, messages := peaks{}, 0
	eachDrill(generators.Config{Version: protocol.V03}, anyCost, func(run *generators.Run) {
		reached.take(run)
		messages += len(run.Messages)
	})
	for what, least := range (peaks{
		"bytes of a line": 1 << 20, "deals closed by one Tick": 5001, "time": 1 << 32, "balances": 2049, "net": 1e15, "settled deals": 1025,
		"votes": model.MaxParties, "stages": model.MaxStages, "items": model.MaxItems, "claims": 10_001, "artifacts": 10_001,
	}) {
		assert.GreaterOrEqual(t, reached[what], least, what)
	}
	assert.Less(t, reached["net"], int64(1<<53), "beyond which the rules are not exact")
	assert.Less(t, messages, 56_000)
}

func TestUnlimitedTriesAreDrilled(t *testing.T) {
	most := 0
	eachDrill(generators.Config{Dialect: sample.ParseDialect(`{"base":"v0.3","tries":"unlimited"}`)}, 2500, func(run *generators.Run) {
		retries := 0
		for _, o := range run.Outcomes {
			if o.Decision.ID == "verdict.inconclusive" {
				retries++
			}
		}
		most = max(most, retries)
	})
	assert.Greater(t, most, 1024)
}

func TestDrillsReadTheSameAfterATripThroughJSON(t *testing.T) {
	var wire []byte
	eachDrill(generators.Config{Version: protocol.V03}, lowCost, func(run *generators.Run) {
		world := model.New(run.Init)
		for i, m := range run.Messages {
			line := m.AppendJSON(nil)
			require.False(t, bytes.ContainsAny(line, "\r\n"))
			read, err := protocol.ParseObject(line)
			require.NoError(t, err)
			require.True(t, read.Equal(m))
			require.Equal(t, run.Outcomes[i].Decision, world.Apply(read).Decision)
			wire = append(wire, line[:min(len(line), 200)]...)
		}
	})
	for _, spelling := range []string{"\u2028", `\u2028`, `\/`, `\uD83D\uDE00`, `"\u0074\u0079\u0070\u0065":`, "\t:\t"} {
		assert.True(t, bytes.Contains(wire, []byte(spelling)), spelling)
	}
}

func TestDrillsKeepToAnyDialectAndProfile(t *testing.T) {
	features := protocol.Features()
	for seed, omits := range [][]protocol.Feature{strictTarget.Omits, features[:4], features[4:9], features[9:13]} {
		config := generators.Config{Dialect: sample.Dialect(seed), Profile: protocol.Profile{Omits: omits}}
		eachDrill(config, lowCost, func(run *generators.Run) {
			require.False(t, config.Profile.Lacks(protocol.FeatureFunds) && len(run.Init.Funds) > 0)
			for i, o := range run.Outcomes {
				require.Empty(t, o.Omitted(run.Messages[i], config.Profile))
				require.False(t, o.Unspecified())
			}
		})
	}
}

func TestEachDrillIsDueOnceInAPass(t *testing.T) {
	var passes [][]generators.Drill
	for transcript := range 40_000 {
		drill, due := generators.DrillAt(transcript)
		if !due {
			continue
		}
		require.GreaterOrEqual(t, transcript, 48, "the first transcripts are ordinary")
		if drill.Pass == len(passes) {
			passes = append(passes, nil)
		}
		passes[drill.Pass] = append(passes[drill.Pass], drill)
	}
	require.Greater(t, len(passes), 3)
	for _, pass := range passes[:len(passes)-1] {
		assert.True(t, slices.EqualFunc(generators.Drills(), pass, func(a, b generators.Drill) bool { return a.Cost() == b.Cost() }))
	}
}
