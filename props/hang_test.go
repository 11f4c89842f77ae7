package props_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/impl"
	"github.com/dealverify/dealverify/props"
	"github.com/dealverify/dealverify/protocol"
)

// stalling never returns in the case that $PROPS_STALL names.
type stalling struct {
	*impl.Engine
	open atomic.Int32
}

var sharedByEngines sync.Mutex

func newStalling(world protocol.Init) *stalling {
	if os.Getenv("PROPS_STALL") == "new" {
		select {}
	}
	return &stalling{Engine: impl.New(world)}
}

func (e *stalling) Handle(m protocol.Message) protocol.Reply {
	stall := os.Getenv("PROPS_STALL")
	if stall == "shared" {
		sharedByEngines.Lock()
		defer sharedByEngines.Unlock()
	}
	reply := e.Engine.Handle(m)
	if stall == "race" {
		defer e.open.Add(-1)
		e.open.Add(1)
		time.Sleep(time.Millisecond)
	}
	if e.open.Load() > 1 || stall != "race" && reply.OK && m.Type() == protocol.TypeAccept {
		select {}
	}
	return reply
}

// The test runs itself again, to fail there.
func TestAnEngineThatNeverReturnsFails(t *testing.T) {
	switch os.Getenv("PROPS_STALL") {
	case "":
	case "race":
		props.Concurrent(t, newStalling)
		return
	default:
		props.Check(t, newStalling)
		return
	}
	test := "-test.run=^" + t.Name() + "$"
	for stall, want := range map[string]string{
		"accept": `(?s)FAIL  target.hang.* 2  A +Accept.*no reply within 1s.*hang_test.go.*No message can be removed`,
		"shared": `(?s)FAIL  target.hang.*It can't be shrunk`,
		"race":   `(?s)FAIL  target.hang.*┌.*no reply within 1s.*hang_test.go`,
		"new":    `(?s)making an engine took more than 1s.*newStalling`,
	} {
		t.Run(stall, func(t *testing.T) {
			t.Parallel()
			out := "-props.out=" + filepath.Join(t.TempDir(), "hang.jsonl")
			command := exec.CommandContext(t.Context(), os.Args[0], test, out, "-test.timeout=5m", "-props.timeout=1s", "-rapid.seed=1")
			if stall == "race" {
				command.Args = append(command.Args, "-rapid.shrinktime=1s")
			}
			command.Env = append(os.Environ(), "PROPS_STALL="+stall)
			output, err := command.CombinedOutput()
			require.Error(t, err)
			assert.Regexp(t, want, string(output))
		})
	}
}
