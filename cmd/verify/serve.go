package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/dealverify/dealverify/impl/server"
	"github.com/dealverify/dealverify/internal/textfile"
)

type serveCommand struct {
	config    server.Config
	version   versionFlag
	stdio     bool
	tokenFile string
}

func newServeCommand() *cobra.Command {
	var c serveCommand
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the built-in engine as a target or a service",
		Example: `  verify fuzz --target 'verify serve --stdio'
  verify serve --listen :8080 --db deals.db
  verify serve --stdio --dialect ours.yaml`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			err := c.run(cmd)
			if cause := context.Cause(cmd.Context()); errors.Is(cause, errHangup) { // nobody asked it to stop
				return errors.Join(err, cause)
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&c.stdio, "stdio", false, "answer JSON Lines on standard input and output")
	flags.StringVar(&c.config.Address, "listen", "", "serve HTTP on this `address`; with no host, on loopback")
	flags.StringVar(&c.config.DB, "db", "", "keep the world in this `file` (default: in memory)")
	flags.BoolVar(&c.config.AllowReset, "allow-reset", false, "let an Init discard the deals in --db")
	flags.StringVar(&c.tokenFile, "token-file", "", "a `file` with the bearer token that requests must carry (default: $VERIFY_TOKEN)")
	c.version.add(cmd, "v0.3, until an Init")
	cmd.MarkFlagsOneRequired("stdio", "listen")
	cmd.MarkFlagsMutuallyExclusive("stdio", "listen")
	return cmd
}

func (c *serveCommand) run(cmd *cobra.Command) error {
	c.config.Version = c.version.Version
	c.config.Dialect = c.version.Dialect
	if c.stdio {
		return server.Stdio(cmd.Context(), c.config, cmd.InOrStdin(), cmd.OutOrStdout())
	}
	c.config.Token = os.Getenv("VERIFY_TOKEN")
	if c.tokenFile != "" {
		token, err := textfile.Read(c.tokenFile)
		if err != nil {
			return err
		}
		if c.config.Token = string(token); len(token) == 0 {
			return fmt.Errorf("%s: the token is empty", c.tokenFile)
		}
	}
	s, err := server.Listen(c.config)
	if err != nil {
		return err
	}
	fmt.Fprintln(cmd.ErrOrStderr(), "listening on", s.URL())
	return s.Serve(cmd.Context())
}
