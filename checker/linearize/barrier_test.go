package linearize_test

import (
	"context"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/checker/adapter"
	"github.com/dealverify/dealverify/checker/linearize"
	"github.com/dealverify/dealverify/internal/testkit/testenv"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// gapped lets go of its lock between deciding and committing, but never sleeps or yields there.
type gapped struct {
	sync.Mutex
	world *model.World
}

func (e *gapped) Handle(m protocol.Message) protocol.Reply {
	e.Lock()
	outcome := e.world.Try(m)
	e.Unlock()
	for range 10 { // a few microseconds of work
		m.AppendJSON(nil)
	}
	e.Lock()
	defer e.Unlock()
	e.world.Commit(outcome)
	return outcome.Reply
}

// The test runs itself again, pinned to a core.
func TestARaceThatNeverBlocksIsFoundOnOneCore(t *testing.T) {
	if runtime.NumCPU() > 1 {
		if runtime.GOOS != "linux" {
			t.Skip("it pins a process with taskset")
		}
		const pinned = `exec taskset -c "$(taskset -cp $$ | sed 's/.*[ ,-]//')" "$@"` // to the last core that it may use
		output, err := exec.CommandContext(t.Context(), testenv.Tool(t, "sh"), "-c", pinned, "sh", os.Args[0], "-test.run=^"+t.Name()+"$").CombinedOutput()
		require.NoError(t, err, string(output))
		return
	}
	target := &adapter.InProcess{New: func(world protocol.Init) protocol.Engine { return &gapped{world: model.New(world)} }}
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	threads := runtime.GOMAXPROCS(0)
	report, err := linearize.Search(ctx, linearize.Config{Target: target, Clients: 4, Seed: 1, Checks: 20_000, Progress: func(_ *linearize.Report, shrinking bool) {
		if shrinking {
			stop()
		}
	}})
	require.NoError(t, err)
	assert.NotNil(t, report.Found)
	assert.Equal(t, threads, runtime.GOMAXPROCS(0))
}
