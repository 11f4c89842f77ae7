package main

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/dealverify/dealverify/checker/linearize"
	"github.com/dealverify/dealverify/internal/limit"
	"github.com/dealverify/dealverify/protocol"
)

const defaultStartTimeout = 30 * time.Second

// historyFlags are those of the commands that run or judge concurrent histories.
type historyFlags struct {
	server       string
	startTimeout time.Duration
	timeLimit    time.Duration
	memoryLimit  sizeFlag

	started *linearize.Server
}

func (f *historyFlags) add(cmd *cobra.Command) {
	f.memoryLimit = 2 << 30
	cmd.Flags().StringVar(&f.server, "server", "", "the `command` that starts the server at the URL of --target")
	cmd.Flags().DurationVar(&f.startTimeout, "start-timeout", defaultStartTimeout, "how long --server may take to start")
	cmd.Flags().DurationVar(&f.timeLimit, "time-limit", time.Minute, "give up on judging a concurrent history after this long")
	cmd.Flags().Var(&f.memoryLimit, "max-memory", "give up on a concurrent history at this much memory")
}

func (f *historyFlags) validate() error {
	if f.timeLimit <= 0 || f.startTimeout <= 0 {
		return errors.New("--time-limit and --start-timeout must be positive")
	}
	return nil
}

// open returns a target that takes concurrent calls, and starts its server if that is ours to do.
func (f *historyFlags) open(ctx context.Context, target *targetFlags) (protocol.Target, error) {
	switch {
	case f.server != "" && target.server == nil:
		return nil, errors.New("--server needs a --target that is the server's URL")
	case target.given() && target.server == nil:
		return nil, errors.New("a command takes one call at a time: concurrent calls need a --target that is a URL, such as http://localhost:8080")
	case f.server == "":
		return target.open(ctx), nil
	case f.started == nil:
		server, err := linearize.StartServer(ctx, f.server, target.server, f.startTimeout)
		if err != nil {
			return nil, err
		}
		f.started, target.started = server, append(target.started, server)
	}
	return f.started, nil
}

// limitMemory returns a context that ends at --max-memory.
func (f *historyFlags) limitMemory(ctx context.Context) (context.Context, context.CancelFunc) {
	collectBefore(int64(f.memoryLimit))
	return limit.Memory(ctx, int64(f.memoryLimit))
}

func (f *historyFlags) args() (args []string) {
	if f.server != "" {
		args = append(args, "--server", f.server)
	}
	if f.startTimeout != defaultStartTimeout {
		args = append(args, "--start-timeout", f.startTimeout.String())
	}
	return args
}
