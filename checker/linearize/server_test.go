package linearize_test

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/checker/linearize"
	"github.com/dealverify/dealverify/internal/testkit/testenv"
	"github.com/dealverify/dealverify/protocol"
)

// daemon is a target that comes up at the second probe, and that no kill reaches.
type daemon struct {
	protocol.Target
	probed bool
}

func (d *daemon) Send(protocol.Message) (protocol.Reply, error) {
	if !d.probed {
		d.probed = true
		return protocol.Reply{}, errors.New("refused")
	}
	return protocol.Reply{OK: true}, nil
}

func TestAKillMustReachTheTarget(t *testing.T) {
	testenv.Tool(t, "sleep")
	_, err := linearize.StartServer(t.Context(), "sleep 60", &daemon{probed: true}, time.Minute)
	require.ErrorContains(t, err, "answers before its server has been started")

	server, err := linearize.StartServer(t.Context(), "sleep 60", &daemon{Target: builtIn()}, time.Minute)
	require.NoError(t, err)
	defer server.Close()
	plan := newForge(nil)
	plan.call(1, 2, protocol.Query("")).Call.Restart = true
	_, err = linearize.Run(server, plan.Transcript)
	require.ErrorContains(t, err, "still answers after its server was killed")
}
