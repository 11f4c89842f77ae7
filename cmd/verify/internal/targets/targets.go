// Package targets opens the implementations that a command line names, and names them in reports.
package targets

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/dealverify/dealverify/checker/adapter"
	"github.com/dealverify/dealverify/checker/linearize"
	"github.com/dealverify/dealverify/impl"
	"github.com/dealverify/dealverify/internal/child"
	"github.com/dealverify/dealverify/internal/version"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// How long a target gets, unless a flag says otherwise.
const (
	DefaultReplyTimeout = 5 * time.Second
	DefaultStartTimeout = 30 * time.Second
)

// Choice is the implementation under test. It owns what it starts.
type Choice struct {
	Commands []string // one command, or the URLs of one world's replicas; none for the built-in engine
	Headers  []string
	Timeout  time.Duration                       // for each reply
	Engine   func(protocol.Init) protocol.Engine // stands in for the built-in engine
	Service

	Reference        string // the command or URL whose replies are expected, in place of the model's
	ReferenceHeaders []string

	ServerCommand string // starts the server at the URL
	StartTimeout  time.Duration

	server  *adapter.HTTP     // for a URL
	running *linearize.Server // what ServerCommand started
	started []io.Closer
}

// Prepare checks the choice. Call it before any other method.
func (c *Choice) Prepare(ctx context.Context) error {
	for _, command := range c.Commands {
		if bareAddress.MatchString(command) && child.Find(command) != nil {
			return fmt.Errorf("--target %s is no command; for a server, add the scheme: --target http://%s", command, withHost(command))
		}
	}
	switch {
	case c.Timeout <= 0:
		return errors.New("--reply-timeout must be positive")
	case (c.Reports != nil || c.Omits != nil) && (!c.Shared || !c.Given()):
		return errors.New("--reports and --omits are for a --shared target; any other gives them in its answer to Init")
	case c.Given() && !slices.ContainsFunc(c.Commands, func(command string) bool { return !adapter.IsURL(command) }):
		return c.prepareService(ctx)
	case len(c.Commands) > 1:
		return errors.New("--target is given twice, and takes one command; only URLs can be replicas")
	case len(c.Headers) > 0:
		return errors.New("--header needs a --target that is a URL")
	case c.NotApplied != nil || c.Indeterminate != nil:
		return errors.New("--not-applied and --indeterminate need a --target that is a URL")
	}
	return nil
}

// bareAddress matches HOST:PORT[/PREFIX].
var bareAddress = regexp.MustCompile(`^([\w.-]*|\[[[:xdigit:]:]+\]):\d+(/[\w./-]*)?$`)

func withHost(address string) string {
	if address[0] == ':' {
		return "localhost" + address
	}
	return address
}

// Given reports whether the target is another than the built-in engine.
func (c *Choice) Given() bool { return len(c.Commands) > 0 }

// IsURL reports whether the target is a server.
func (c *Choice) IsURL() bool { return c.server != nil }

// BuiltIn makes the built-in engine.
func BuiltIn(world protocol.Init) protocol.Engine { return impl.New(world) }

// Open returns a target of its own, but for a URL: that is one world, which
// concurrent callers may share only through [protocol.Play]. Call Close when done.
func (c *Choice) Open(ctx context.Context) protocol.Target {
	switch {
	case c.Engine != nil:
		return &adapter.InProcess{New: c.Engine}
	case c.server != nil:
		return c.server
	case !c.Given():
		return &adapter.InProcess{New: BuiltIn, Profile: protocol.Profile{Name: "dealverify", Version: version.Module(), Language: "Go"}}
	}
	process := adapter.NewProcess(ctx, c.Commands[0], c.Timeout)
	c.started = append(c.started, process)
	return process
}

// Workers returns a target for each worker of a search that is to keep so many cores busy.
func (c *Choice) Workers(ctx context.Context, jobs int) []protocol.Target {
	const queued = 6 // transcripts in flight, so that a process never waits for its next
	if c.server != nil {
		return []protocol.Target{c.server}
	}
	var targets []protocol.Target
	for range jobs {
		targets = append(targets, c.Open(ctx))
	}
	// A crash that a reference shares fails nothing, so it must not take queued transcripts with it.
	if _, queues := targets[0].(protocol.Player); queues && c.Reference == "" {
		for range queued - 1 {
			targets = append(targets, targets[:jobs]...)
		}
	}
	return targets
}

// Close ends whatever was started.
func (c *Choice) Close() {
	for _, target := range c.started {
		_ = target.Close() // the verdict stands however it ends
	}
}

// Name is how a trace's meta names the target.
func (c *Choice) Name() string {
	switch {
	case c.Engine != nil:
		return "the demo's engine"
	case c.Given():
		return strings.Join(c.Commands, " and ")
	}
	return traces.BuiltIn
}

// Judged says, for a report, whose replies were judged.
func (c *Choice) Judged() string {
	switch {
	case c.Engine != nil:
		return "fresh replies of " + c.Name()
	case c.Reference != "":
		return "fresh replies of the target " + c.Name() + ", against those of the reference " + c.Reference
	case c.Given():
		return "fresh replies of the target " + c.Name()
	}
	return "fresh replies of the built-in engine"
}

// Args are the flags that choose the same target again.
func (c *Choice) Args() []string {
	var args []string
	for _, command := range c.Commands {
		args = append(args, "--target", command)
	}
	args = append(args, c.serviceArgs()...)
	for range c.Headers {
		args = append(args, "--header", "…") // for the user to fill in
	}
	if c.Timeout != DefaultReplyTimeout && c.Timeout != 0 {
		args = append(args, "--reply-timeout", c.Timeout.String())
	}
	return args
}
