package targets

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dealverify/dealverify/checker/adapter"
	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/internal/render/report"
	"github.com/dealverify/dealverify/protocol"
)

// Service is what only a target that is a URL can be told.
type Service struct {
	NotApplied, Indeterminate []string
	// Shared says that others use it. It then gets no Init, so Reports and Omits stand in for its answer.
	Shared         bool
	Reports, Omits []string
}

// IsUnanswered reports whether an error only says that the target gave too few plain answers, which is no fault of the command line.
func IsUnanswered(err error) bool {
	return errors.Is(err, protocol.ErrUnavailable) || errors.Is(err, protocol.ErrUnknownOutcome)
}

func (c *Choice) prepareService(ctx context.Context) (err error) {
	config := adapter.HTTPConfig{Addresses: c.Commands, Headers: c.Headers, Timeout: c.Timeout, NotApplied: c.NotApplied, Indeterminate: c.Indeterminate}
	if c.Shared {
		config.Shared = new(protocol.Profile)
		if *config.Shared, err = c.profile(); err != nil {
			return err
		}
	}
	for i, address := range c.Commands {
		if slices.ContainsFunc(c.Commands[:i], func(earlier string) bool { return serverOf(earlier) == serverOf(address) }) {
			return fmt.Errorf("--target number %d is the same server as an earlier one, and no replica of it", i+1)
		}
	}
	if c.server, err = adapter.NewService(ctx, config); err == nil {
		c.started = append(c.started, c.server)
	}
	return err
}

func (s Service) profile() (protocol.Profile, error) {
	answer := protocol.Object{{Key: "omits", Value: protocol.Strings(s.Omits...)}}
	if s.Reports != nil {
		answer = answer.With("reports", protocol.Strings(s.Reports...))
	}
	profile, err := protocol.ReadProfile(answer)
	if err != nil {
		return profile, fmt.Errorf("--%w", err)
	}
	return profile, nil
}

func (s Service) serviceArgs() (args []string) {
	add := func(flag string, list []string) {
		if list != nil {
			args = append(args, flag, strings.Join(list, ","))
		}
	}
	add("--not-applied", s.NotApplied)
	add("--indeterminate", s.Indeterminate)
	if s.Shared {
		args = append(args, "--shared")
	}
	add("--reports", s.Reports)
	add("--omits", s.Omits)
	return args
}

// Account adds to a report what a URL has answered, once the run is over.
func (c *Choice) Account(r *report.Report) {
	if c.server != nil {
		r.Notes = append(r.Notes, c.Notes()...)
		r.Answers = c.server.Answers()
	}
}

// Notes closes the deals that it can on a shared server, and says what is left there.
func (c *Choice) Notes() []string {
	if c.server == nil || !c.Shared {
		return nil
	}
	_ = c.server.Close() // it stays usable
	prefix, leftOpen := c.server.Tenancy()
	left := "all its deals are closed"
	if leftOpen > 0 {
		left = describe.Count(leftOpen, "deal") + " could not be seen to close"
	}
	return []string{fmt.Sprintf("on the server, this run's ids and parties start with %s; %s", prefix, left)}
}
