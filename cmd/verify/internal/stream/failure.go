package stream

import (
	"slices"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// Failure is the result of a check that failed, with every step up to the failure.
func (c *Check) Failure() (*checker.Result, error) { return c.judgeAgain(everyStep) }

// Excerpt is [Check.Failure] with only the Ticks and the messages to the failing one's deals, if
// those show the same failure.
func (c *Check) Excerpt() (*checker.Result, error) {
	deals := map[string]bool{c.failing.Message.OfferID(): true}
	if c.failing.Reply != nil {
		for _, e := range c.failing.Reply.Events {
			deals[e.OfferID] = true
		}
	}
	excerpt, err := c.judgeAgain(func(step traces.Step) (traces.Step, bool) {
		if step.Message.Type() == protocol.TypeTick {
			step.Reply, step.Twin = withEventsOf(deals, step.Reply), withEventsOf(deals, step.Twin)
			return step, true
		}
		id := step.Message.OfferID()
		return step, id != "" && deals[id] || step.Line == c.failing.Line
	})
	if err != nil || isSame(excerpt, c.Result().Failure) {
		return excerpt, err
	}
	return c.Failure()
}

func (c *Check) judgeAgain(keep func(traces.Step) (traces.Step, bool)) (*checker.Result, error) {
	t, options := c.head, c.options
	options.Stop = nil // a failure that has been found is shown, even after Ctrl-C
	steps, err := c.archive.first(c.Result().Failure.Step+1, keep)
	t.Steps = steps
	return checker.Judge(t, options), err
}

func withEventsOf(deals map[string]bool, reply *protocol.Reply) *protocol.Reply {
	if reply == nil {
		return nil
	}
	fewer := *reply
	fewer.Events = slices.DeleteFunc(fewer.Events, func(e protocol.Event) bool { return !deals[e.OfferID] })
	return &fewer
}

func isSame(excerpt *checker.Result, want *checker.Failure) bool {
	got := excerpt.Failure
	sameWords := func(a, b checker.Difference) bool { return a.Expected == b.Expected && a.Got == b.Got }
	return got != nil && got.Step == len(excerpt.Transcript.Steps)-1 && got.Name() == want.Name() &&
		slices.EqualFunc(got.Differences, want.Differences, sameWords) && slices.Equal(got.Violations, want.Violations)
}
