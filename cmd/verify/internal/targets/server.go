package targets

import (
	"context"
	"errors"

	"github.com/dealverify/dealverify/checker/linearize"
	"github.com/dealverify/dealverify/protocol"
)

// OpenConcurrent returns a target that takes concurrent calls, and starts its server if that is ours to do.
func (c *Choice) OpenConcurrent(ctx context.Context) (protocol.Target, error) {
	switch {
	case c.ServerCommand != "" && c.server == nil:
		return nil, errors.New("--server needs a --target that is the server's URL")
	case c.Given() && c.server == nil:
		return nil, errors.New("a command takes one call at a time: concurrent calls need a --target that is a URL, such as http://localhost:8080")
	case c.ServerCommand == "":
		return c.Open(ctx), nil
	case c.running == nil:
		server, err := linearize.StartServer(ctx, c.ServerCommand, c.server, c.StartTimeout)
		if err != nil {
			return nil, err
		}
		c.running = server
		c.started = append(c.started, server)
	}
	return c.running, nil
}

// ServerArgs are the flags that start the same server again.
func (c *Choice) ServerArgs() (args []string) {
	if c.ServerCommand != "" {
		args = append(args, "--server", c.ServerCommand)
	}
	if c.StartTimeout != DefaultStartTimeout && c.StartTimeout != 0 {
		args = append(args, "--start-timeout", c.StartTimeout.String())
	}
	return args
}
