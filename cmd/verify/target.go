package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"time"

	"github.com/spf13/cobra"

	"github.com/dealverify/dealverify/checker/adapter"
	"github.com/dealverify/dealverify/impl"
	"github.com/dealverify/dealverify/internal/child"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

const defaultReplyTimeout = 5 * time.Second

// targetFlags choose the implementation under test, and own what they start.
type targetFlags struct {
	command string // or a URL
	headers []string
	timeout time.Duration

	engine  func(protocol.Init) protocol.Engine // stands in for the built-in engine
	server  *adapter.HTTP                       // set by validate, for a URL
	started []io.Closer
	against string // the reference that its replies are judged by
}

func (f *targetFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.command, "target", "", "the `command` that runs the implementation, or its URL, which Init wipes (default: the built-in engine)")
	cmd.Flags().StringArrayVar(&f.headers, "header", nil, "send this `'Name: value'` to a URL target; no output repeats it")
	cmd.Flags().DurationVar(&f.timeout, "reply-timeout", defaultReplyTimeout, "how long to wait for each reply")
}

func (f *targetFlags) validate(cmd *cobra.Command) (err error) {
	switch {
	case cmd.Flags().Changed("target") && f.command == "":
		return errors.New("--target is empty") // as from an unset variable; the built-in engine must not pass in its place
	case f.timeout <= 0:
		return errors.New("--reply-timeout must be positive")
	case adapter.IsURL(f.command):
		if f.server, err = adapter.NewHTTP(cmd.Context(), f.command, f.headers, f.timeout); err == nil {
			f.started = append(f.started, f.server)
		}
	case bareAddress.MatchString(f.command) && child.Find(f.command) != nil:
		return fmt.Errorf("--target %s is no command; for a server, add the scheme: --target http://%s", f.command, withHost(f.command))
	case len(f.headers) > 0:
		return errors.New("--header needs a --target that is a URL")
	}
	return err
}

// bareAddress matches HOST:PORT[/PREFIX].
var bareAddress = regexp.MustCompile(`^([\w.-]*|\[[[:xdigit:]:]+\]):\d+(/[\w./-]*)?$`)

func withHost(address string) string {
	if address[0] == ':' {
		return "localhost" + address
	}
	return address
}

func (f *targetFlags) given() bool { return f.command != "" }

func builtIn(world protocol.Init) protocol.Engine { return impl.New(world) }

// open returns a target of its own, but for a URL: that is one world, which
// concurrent callers may share only through [protocol.Play]. Call close when done.
func (f *targetFlags) open(ctx context.Context) protocol.Target {
	switch {
	case f.engine != nil:
		return &adapter.InProcess{New: f.engine}
	case f.server != nil:
		return f.server
	case !f.given():
		return &adapter.InProcess{New: builtIn, Profile: protocol.Profile{Name: "dealverify", Version: version(), Language: "Go"}}
	}
	process := adapter.NewProcess(ctx, f.command, f.timeout)
	f.started = append(f.started, process)
	return process
}

// workers returns a target for each worker of a search that is to keep so many cores busy.
func (f *targetFlags) workers(ctx context.Context, jobs int) []protocol.Target {
	const queued = 6 // transcripts in flight, so that a process never waits for its next
	if f.server != nil {
		return []protocol.Target{f.server}
	}
	var targets []protocol.Target
	for range jobs {
		targets = append(targets, f.open(ctx))
	}
	// A crash that a reference shares fails nothing, so it must not take queued transcripts with it.
	if _, queues := targets[0].(protocol.Player); queues && f.against == "" {
		for range queued - 1 {
			targets = append(targets, targets[:jobs]...)
		}
	}
	return targets
}

func (f *targetFlags) close() {
	for _, target := range f.started {
		_ = target.Close() // the verdict stands however it ends
	}
}

// name is how a trace's meta names the target.
func (f *targetFlags) name() string {
	switch {
	case f.engine != nil:
		return "the demo's engine"
	case f.given():
		return f.command
	}
	return traces.BuiltIn
}

// judged says, for a report, whose replies were judged.
func (f *targetFlags) judged() string {
	switch {
	case f.engine != nil:
		return "fresh replies of " + f.name()
	case f.against != "":
		return "fresh replies of the target " + f.name() + ", against those of the reference " + f.against
	case f.given():
		return "fresh replies of the target " + f.name()
	}
	return "fresh replies of the built-in engine"
}

// args are the flags that choose the same target again.
func (f *targetFlags) args() []string {
	var args []string
	if f.given() {
		args = append(args, "--target", f.command)
	}
	for range f.headers {
		args = append(args, "--header", "…") // for the user to fill in
	}
	if f.timeout != defaultReplyTimeout && f.timeout != 0 {
		args = append(args, "--reply-timeout", f.timeout.String())
	}
	return args
}
