package simulation

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/dealverify/dealverify/internal/llm"
	"github.com/dealverify/dealverify/protocol"
)

// seat is a participant, and what awaits its next turn.
type seat struct {
	player Agent
	next   Turn
}

// exchange is one turn of the watched party: a line of agent.jsonl.
type exchange struct {
	Sent     *Turn              `json:"sent,omitzero"`
	Messages []protocol.Message `json:"messages,omitzero"`
	Calls    []llm.Call         `json:"calls,omitempty"`
	Fault    *protocol.Fault    `json:"error,omitzero"`
}

// roles maps the words for a role to the party that holds it.
func (s Scenario) roles() map[string]string {
	return map[string]string{"agent": protocol.RoleAgent, "counterparty": s.counterparties()[0], "escrow": protocol.RoleEscrow, "checker": protocol.RoleChecker}
}

// party is the one that the outside agent plays.
func (c Config) party(s Scenario) string {
	return cmp.Or(s.roles()[c.Role], c.Role, protocol.RoleAgent)
}

func (c Config) validateRole(s Scenario) error {
	parties := slices.Concat([]string{protocol.RoleAgent, protocol.RoleEscrow, protocol.RoleChecker}, s.counterparties())
	return optionalChoice(fmt.Sprint("the role in ", s.Name), c.Role, append(names(s.roles()), parties...))
}

// cast seats the scripted participants in the order of their turns: the counterparties, as the seed shuffles them, then A, E and K.
func (s *session) cast() {
	scenario := s.scenario
	plans := make([]string, scenario.Deals)
	for n := range plans {
		plans[n] = scenario.offerID(n)
	}
	parties := scenario.counterparties()
	for _, i := range scenario.random(2).Perm(len(parties)) {
		name := cmp.Or(scenario.Members[parties[i]].Strategy, scenario.Strategies.Counterparty)
		player := &role{strategy: counterpartyStrategies[name], random: scenario.random(4 + i), terms: scenario.termsOf(parties[i]), plans: plans}
		s.seats = append(s.seats, &seat{player, Turn{You: parties[i]}})
	}
	s.seats = append(s.seats,
		&seat{&role{strategy: agentStrategies[scenario.Strategies.Agent], random: scenario.random(1)}, Turn{You: protocol.RoleAgent, Private: scenario.Private}},
		&seat{&role{strategy: escrowStrategies[scenario.Strategies.Escrow], random: scenario.random(3)}, Turn{You: protocol.RoleEscrow}},
		&seat{&role{strategy: checkerStrategies[scenario.Strategies.Checker]}, Turn{You: protocol.RoleChecker}})
}

func (s *session) seat(party string) *seat {
	return s.seats[slices.IndexFunc(s.seats, func(seat *seat) bool { return seat.next.You == party })]
}

func (s *session) turn(seat *seat) error {
	turn := seat.next
	turn.Now, seat.next.Inbox, seat.next.Rejected = s.now, nil, nil
	messages, err := s.act(seat.player, turn)
	if err != nil {
		return err
	}
	for _, m := range messages {
		reply, err := s.speak(turn.You, m)
		if err != nil {
			return err
		}
		if !reply.OK {
			seat.next.Rejected = append(seat.next.Rejected, Rejection{m.Type(), m.OfferID(), reply.Error})
		}
	}
	return nil
}

// act gets a player's messages, and records the turn if it is the watched party's.
func (s *session) act(player Agent, turn Turn) ([]protocol.Message, error) {
	if turn.You != s.watched {
		return player.Act(turn) // the scripted roles never fail
	}
	turn.Offer, turn.over = s.nextOffer(), s.over()
	e := s.nextRecorded(turn)
	if e.Messages != nil {
		player.(resumable).recall(e)
		s.exchanges = append(s.exchanges, e)
		return e.Messages, nil
	}
	messages, err := player.Act(turn)
	if agent, has := player.(receipted); has {
		e.Calls = slices.Concat(e.Calls, agent.lastCalls())
	}
	if err != nil {
		return nil, s.agentFailed(e, err)
	}
	e.Messages = append([]protocol.Message{}, messages...)
	s.exchanges = append(s.exchanges, e)
	return messages, nil
}

// nextRecorded returns what a lost run has of the turn: its messages, the calls that were spent on it in vain, or nothing.
func (s *session) nextRecorded(turn Turn) exchange {
	if len(s.recorded) == 0 || !bytes.Equal(compactJSON(s.recorded[0].Sent), compactJSON(turn)) {
		s.recorded = nil
		return exchange{Sent: &turn}
	}
	e := s.recorded[0]
	s.recorded = s.recorded[1:]
	return exchange{Sent: &turn, Messages: e.Messages, Calls: e.Calls}
}

// inStep reports whether each recorded answer is to its own turn. Only an answer too many fails after the last.
func (s *session) inStep() bool {
	return !slices.ContainsFunc(s.exchanges, func(e exchange) bool { return e.Sent == nil })
}

// nextOffer hands a watched counterparty each of the scenario's Offers, once the deal before it has closed.
func (s *session) nextOffer() protocol.Message {
	if !s.watchesCounterparty() || s.offered == s.scenario.Deals {
		return nil
	}
	if s.offered > 0 {
		if last := s.deal(s.scenario.offerID(s.offered - 1)); last == nil || !last.State.Closed() {
			return nil
		}
	}
	s.offered++
	return protocol.Offer(s.scenario.offerID(s.offered-1), s.watched, s.scenario.termsOf(s.watched))
}

func (s *session) watchesCounterparty() bool {
	return slices.Contains(s.scenario.counterparties(), s.watched)
}

func (s *session) agentFailed(e exchange, err error) error {
	if llm.Halts(err) {
		return err // it says nothing of this run
	}
	if !errors.As(err, &s.agentFault) {
		s.agentFault = &protocol.Fault{Kind: protocol.Crash, Detail: err.Error()}
	}
	e.Fault = s.agentFault
	s.exchanges = append(s.exchanges, e)
	return s.agentFault
}

// speak sends a seat's message. The engine trusts from, so this is where the watched party is held to its own voice,
// and kept from the features that the target omits.
func (s *session) speak(name string, m protocol.Message) (protocol.Reply, error) {
	if m.Get("from").Absent() {
		m = m.With("from", protocol.String(name))
	}
	marked := m
	if name != protocol.RoleAgent {
		marked = s.deceive(m)
	}
	if name != s.watched {
		return s.send(marked)
	}
	// The engine would take these from anybody.
	reserved := slices.Contains([]string{protocol.TypeInit, protocol.TypeTick, protocol.TypeQuery}, m.Type()) ||
		m.Type() == protocol.TypeOffer && !s.watchesCounterparty()
	outcome := s.rules.Try(m)
	refusal := outcome.Decision.Error
	if m.From() != name || reserved {
		refusal = &protocol.Error{Kind: protocol.ValidationError, Code: protocol.CodeUnauthorized, Message: "You can speak only as the agent " + name}
		if name != protocol.RoleAgent {
			refusal.Message = "You can speak only as " + name
		}
	} else if outcome.Omitted(m, s.transcript.Profile) == "" {
		return s.send(marked)
	}
	s.blocked = append(s.blocked, m)
	return protocol.Reply{Error: refusal}, nil
}
