package main

import (
	"errors"
	"runtime"
	"slices"

	"github.com/spf13/cobra"

	"github.com/dealverify/dealverify/cmd/verify/internal/targets"
	"github.com/dealverify/dealverify/impl"
	"github.com/dealverify/dealverify/internal/render/report"
	"github.com/dealverify/dealverify/protocol"
)

func newDemoCommand() *cobra.Command {
	c := fuzzCommand{jobs: runtime.GOMAXPROCS(0)}
	c.version.Version = protocol.V03
	c.target = targetFlags{targets.Choice{Timeout: targets.DefaultReplyTimeout, Engine: func(world protocol.Init) protocol.Engine { return stingyEngine{impl.New(world)} }}}
	cmd := &cobra.Command{
		Use:     "demo",
		Short:   "Find and shrink a bug that is planted in the built-in engine",
		Long:    "Runs 'verify fuzz' on the built-in engine with a bug planted in it. It exits 0 when it finds the bug.",
		Example: "  verify demo\n  verify --trace failing.jsonl",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			r, err := c.search(cmd)
			if err != nil {
				return err
			}
			r.Notes = append(r.Notes, "This is the demo: the bug was planted. To test your own engine: verify fuzz --target 'COMMAND'")
			err = c.conclude(cmd, r)
			switch r.Status {
			case report.Fail:
				return nil
			case report.Pass:
				return errors.New("the demo did not find its bug: give it more --checks")
			}
			return err
		},
	}
	c.addOutputs(cmd)
	c.budget.add(cmd, "transcripts")
	c.addShrinkTime(cmd)
	return cmd
}

// stingyEngine has the planted bug: when the counterparty lets the deadline to
// settle pass, it reports that the cash which the agent has earned was refunded.
type stingyEngine struct{ protocol.Engine }

func (e stingyEngine) Handle(m protocol.Message) protocol.Reply {
	reply := e.Engine.Handle(m)
	for i, event := range reply.Events {
		ghosted := slices.ContainsFunc(reply.Events, func(notice protocol.Event) bool {
			return notice.OfferID == event.OfferID && notice.Role == protocol.RoleCounterparty && notice.Mode == protocol.ModeGhost
		})
		if ghosted && event.Kind == protocol.TransferPay {
			reply.Events[i].Kind = protocol.TransferRefund
		}
	}
	return reply
}
