// Package tenancy picks out what can be judged in the replies of a server that others use, and whose clock runs by itself.
package tenancy

import (
	"fmt"
	"slices"

	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// OwnPart returns a shared server's transcript with the same steps, but without the clock, without the balances of parties that it
// does not name, and without the replies that follow from a time-out which no Tick in it explains. Any other it returns as it is.
func OwnPart(t traces.Transcript) traces.Transcript {
	if !t.Profile.Shared {
		return t
	}
	parties, timedOut := partiesOf(t), timedOut(t)
	t.Steps = slices.Clone(t.Steps)
	for i := range t.Steps {
		step := &t.Steps[i]
		switch reply := step.Reply; {
		case reply == nil:
		case reply.State != "" && reply.State == timedOut[step.Message.OfferID()], isLedger(reply) && len(timedOut) > 0:
			step.Reply = nil
		case isLedger(reply):
			own := *reply
			own.Wire, own.View = nil, &protocol.View{Net: map[string]int64{}}
			for party, cash := range reply.View.Net {
				if parties[party] {
					own.View.Net[party] = cash
				}
			}
			step.Reply = &own
		}
	}
	return t
}

func isLedger(reply *protocol.Reply) bool {
	return reply != nil && reply.View != nil && reply.View.Stages == 0
}

// partiesOf lists those who may pay or be paid.
func partiesOf(t traces.Transcript) map[string]bool {
	parties := map[string]bool{}
	for _, m := range t.Messages() {
		if m.Type() != protocol.TypeOffer && m.Type() != protocol.TypeOfferSupersede {
			continue
		}
		parties[m.From()], parties[m.Get("agent").TextOr(protocol.RoleAgent)] = true, true
		for _, member := range m.Get("pool").Get("parties").Items() {
			parties[member.Text()] = true
		}
	}
	return parties
}

// timedOut lists the deals that the transcript's messages leave open, and that a reply shows closed as time would close them.
func timedOut(t traces.Transcript) map[string]protocol.State {
	if t.Profile.ExtraSteps > 0 {
		return nil // no deadline was near
	}
	world := replay(t)
	open := slices.DeleteFunc(world.Deals(), func(d *model.Deal) bool { return d.State.Closed() })
	world.Apply(protocol.Tick(model.MaxCount))
	closesAs, seen := map[string]protocol.State{}, map[string]protocol.State{}
	for _, d := range open {
		if state := world.Deal(d.ID).State; state.Closed() {
			closesAs[d.ID] = world.Dialect().Spell(state)
		}
	}
	for _, step := range t.Steps {
		id := step.Message.OfferID()
		if step.Reply != nil && closesAs[id] != "" && step.Reply.State == closesAs[id] && len(step.Reply.Events) == 0 {
			seen[id] = closesAs[id]
		}
	}
	return seen
}

// replay applies the messages that had an effect. Calls that overlapped may be listed in the
// wrong order, so one that the model rejects is tried again after the others.
func replay(t traces.Transcript) *model.World {
	world := model.New(t.Init)
	left := slices.DeleteFunc(slices.Clone(t.Steps), func(s traces.Step) bool {
		return s.Reply == nil || !s.Reply.OK && len(s.Reply.Events) == 0
	})
	for before := 0; len(left) != before; {
		before = len(left)
		left = slices.DeleteFunc(left, func(s traces.Step) bool {
			o := world.Try(s.Message)
			fits := o.Reply.OK == s.Reply.OK
			if fits {
				world.Commit(o)
			}
			return fits
		})
	}
	return world
}

// ClockProperty is what [ClockGoesBack] checks.
const (
	ClockProperty = "clock_never_goes_back"
	ClockText     = "A Query shows no earlier time than one that was answered before it."
)

// ClockGoesBack returns a step of a shared server's transcript that shows an earlier time than one before it, and
// what is wrong. The detail is "" if there is none.
func ClockGoesBack(t traces.Transcript) (step int, detail string) {
	if !t.Profile.Shared || !t.Profile.Compares(protocol.FieldView) {
		return 0, ""
	}
	var readings []int
	for i := range t.Steps {
		if isLedger(t.Steps[i].Reply) {
			readings = append(readings, i)
		}
	}
	for _, i := range readings {
		for _, earlier := range readings {
			now, then := t.Steps[i].Reply.View.Now, t.Steps[earlier].Reply.View.Now
			if now < then && precedes(t, earlier, i) {
				return i, fmt.Sprintf("the clock reads %d, and at message %d it read %d", now, earlier+1, then)
			}
		}
	}
	return 0, ""
}

func precedes(t traces.Transcript, a, b int) bool {
	if first, second := t.Steps[a].Call, t.Steps[b].Call; first != nil && second != nil {
		return first.Return < second.Start
	}
	return a < b
}
