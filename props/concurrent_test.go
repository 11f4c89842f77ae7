package props_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/impl"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/props"
	"github.com/dealverify/dealverify/protocol"
)

func TestConcurrent(t *testing.T) { props.Concurrent(t, impl.New) }

// hasty decides on an offer, and only later commits it.
type hasty struct {
	sync.Mutex
	world *model.World
}

func (e *hasty) Handle(m protocol.Message) protocol.Reply {
	e.Lock()
	defer e.Unlock()
	outcome := e.world.Try(m)
	if m.Type() == protocol.TypeOffer && e.world.Deal(m.OfferID()) == nil {
		e.Unlock()
		time.Sleep(100 * time.Microsecond)
		e.Lock()
		outcome.Now = e.world.Now()
	}
	e.world.Commit(outcome)
	return outcome.Reply
}

// The test runs itself again, to fail there.
func TestConcurrentFailsOnARaceAndReplaysIt(t *testing.T) {
	if os.Getenv("PROPS_HASTY") != "" {
		props.Concurrent(t, func(world protocol.Init) *hasty { return &hasty{world: model.New(world)} })
		return
	}
	trace := filepath.Join(t.TempDir(), "race.jsonl")
	for _, flag := range []string{"-props.out=", "-props.trace="} {
		command := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$", "-rapid.checks=1000", "-rapid.seed=1", flag+trace)
		command.Env = append(os.Environ(), "PROPS_HASTY=1")
		output, err := command.CombinedOutput()
		require.Error(t, err)
		assert.Contains(t, string(output), "FAIL  linearizability")
		assert.Contains(t, string(output), "overlapped")
	}
}
