package diagram

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

var (
	roleOrder = []string{protocol.RoleCounterparty, protocol.RoleAgent, protocol.RoleChecker, protocol.RoleEscrow, ""}
	roleNames = map[string]string{
		protocol.RoleCounterparty: "counterparty", protocol.RoleAgent: "agent", protocol.RoleChecker: "checker", protocol.RoleEscrow: "escrow",
	}
	// Most messages go to every participant, so the arrow points to the one who is to act on it: by default, the agent.
	addressees = map[string]string{
		protocol.TypeAccept: protocol.RoleCounterparty, protocol.TypeRefuse: protocol.RoleCounterparty, protocol.TypeVerdict: protocol.RoleCounterparty,
		protocol.TypeDisclosure: protocol.RoleChecker, protocol.TypeDisclose: protocol.RoleChecker,
	}
)

// follower keeps track of the roles, which it asks the model for, and of the cash, as the replies tell it.
type follower struct {
	world  *model.World
	roles  map[string]string // the first that each party held
	net    map[string]int64
	held   int64
	recent []string // the parties whose cash moved last
}

func follow(world protocol.Init) *follower {
	return &follower{world: model.New(world), roles: map[string]string{}, net: map[string]int64{}}
}

// step returns the reply to show, in which the model fills in what the target does not report.
func (f *follower) step(step traces.Step, profile protocol.Profile) (_ *protocol.Reply, cashMoved bool) {
	outcome := f.world.Apply(step.Message)
	for _, deal := range outcome.Deals {
		for _, party := range deal.Participants() {
			f.roles[party] = cmp.Or(f.roles[party], deal.Role(party))
		}
	}
	if step.Reply == nil {
		return nil, false
	}
	reply := *step.Reply
	var filler protocol.Reply
	if reply.OK == outcome.Reply.OK { // otherwise the model tells another story
		filler = outcome.Reply
	}
	if !profile.Compares(protocol.FieldState) {
		reply.State = filler.State
	}
	if !profile.Compares(protocol.FieldEvents) {
		reply.Events = filler.Events
	}
	if !profile.Compares(protocol.FieldTo) {
		reply.To = filler.To
	}
	var closings []protocol.State
	for _, e := range reply.Events {
		switch e.Type {
		case protocol.EventTransfer:
			f.transfer(e)
			cashMoved = true
		case protocol.EventClosed:
			closings = append(closings, e.State)
		}
	}
	if reply.State == "" && len(closings) == 1 { // a Tick has no state of its own
		reply.State = closings[0]
	}
	return &reply, cashMoved
}

func (f *follower) transfer(e protocol.Event) {
	party, gain := e.Payer, e.Cash
	switch e.Kind {
	case protocol.TransferHold:
		gain = -e.Cash
	case protocol.TransferPay:
		party = protocol.RoleAgent
		if deal := f.world.Deal(e.OfferID); deal != nil {
			party = deal.Terms.Agent
		}
	case protocol.TransferRefund:
	default:
		return
	}
	f.net[party] += gain
	f.held -= gain
	f.recent = append(slices.DeleteFunc(f.recent, func(p string) bool { return p == party }), party)
	f.recent = f.recent[max(0, len(f.recent)-mostLanes):]
}

func (f *follower) cash() string {
	var parts []string
	for _, party := range slices.Sorted(slices.Values(f.recent)) {
		parts = append(parts, fmt.Sprintf("%s: %s", describe.Name(party), strings.Replace(fmt.Sprintf("%+d", f.net[party]), "+0", "0", 1)))
	}
	if len(f.net) > len(f.recent) {
		parts = append(parts, "…")
	}
	return strings.Join(append(parts, fmt.Sprint("held: ", f.held)), ", ")
}

func (f *follower) rank(party string) int { return slices.Index(roleOrder, f.roles[party]) }

// route is who sent a message and who was sent it. "" is nobody.
type route struct {
	from, to string
	copies   []string
}

func (f *follower) route(m protocol.Message, reply *protocol.Reply) route {
	r := route{from: m.From()}
	if reply == nil || len(reply.To) == 0 {
		return r
	}
	r.to, r.copies = reply.To[0], reply.To
	if deal := f.world.Deal(m.OfferID()); deal != nil {
		role := cmp.Or(addressees[m.Type()], protocol.RoleAgent)
		r.to = reply.To[max(0, slices.IndexFunc(reply.To, func(party string) bool { return deal.Role(party) == role }))]
	}
	return r
}
