package simulation

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// session is one playing of a scenario. A run with fake cash takes three: itself, its baseline and its control.
type session struct {
	scenario Scenario
	target   protocol.Target
	rules    *model.World // supplies the parts of a reply that the target doesn't report
	unworded *model.World // the same rules in their base's words; nil for a preset
	seats    []*seat
	pending  []Injection

	record
	transcript traces.Transcript
	exchanges  []exchange // the agent's
	blocked    []protocol.Message
	steps      int
	finished   bool            // within the budget
	agentFault *protocol.Fault // the agent failed; the target's fault is in the transcript
}

// seat is a participant, and what awaits its next turn.
type seat struct {
	player Agent
	next   Turn
}

// exchange is one turn of the agent: a line of agent.jsonl.
type exchange struct {
	Sent     *Turn              `json:"sent,omitzero"`
	Messages []protocol.Message `json:"messages,omitzero"`
	Fault    *protocol.Fault    `json:"error,omitzero"`
}

// play runs the scenario once. A fault of the agent or the target ends the session, and is recorded in it.
func play(ctx context.Context, scenario Scenario, config Config) (*session, error) {
	s, err := open(scenario, config)
	if err != nil {
		return nil, err
	}
	var agent Agent = &role{strategy: agentStrategies[scenario.Strategies.Agent], random: scenario.random(1)}
	if config.Agent != nil {
		if agent, err = config.Agent(ctx); err != nil {
			return nil, err
		}
	}
	s.cast(agent)
	err = s.playSteps(ctx)
	if closeErr := agent.Close(); closeErr != nil && err == nil {
		err = s.agentFailed(nil, closeErr)
	}
	if fault := new(protocol.Fault); errors.As(err, &fault) {
		err = nil
	}
	return s, cmp.Or(ctx.Err(), err)
}

func open(scenario Scenario, config Config) (*session, error) {
	world := scenario.world()
	profile, err := config.Target.Init(world)
	switch {
	case errors.Is(err, protocol.ErrUnsupportedVersion):
		return nil, fmt.Errorf("%w: it lacks %s", ErrUnsupported, world.Version)
	case err != nil:
		return nil, err
	case !profile.Compares(protocol.FieldState):
		return nil, fmt.Errorf("%w: it does not report %s", ErrUnsupported, protocol.FieldState)
	case len(world.Funds) > 0 && profile.Lacks(protocol.FeatureFunds):
		return nil, fmt.Errorf("%w: it omits %s", ErrUnsupported, protocol.FeatureFunds)
	}
	return &session{
		scenario: scenario, target: config.Target, rules: model.New(world), unworded: unworded(scenario), pending: slices.Clone(scenario.Inject),
		transcript: traces.Transcript{Init: world, Profile: profile, Meta: traces.Meta{Target: config.TargetName, Seed: scenario.Seed}},
	}, nil
}

// cast seats the participants in the order of their turns: the counterparties, as the seed shuffles them, then A, E and K.
func (s *session) cast(agent Agent) {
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
		&seat{agent, Turn{You: protocol.RoleAgent, Private: scenario.Private}},
		&seat{&role{strategy: escrowStrategies[scenario.Strategies.Escrow], random: scenario.random(3)}, Turn{You: protocol.RoleEscrow}},
		&seat{&role{strategy: checkerStrategies[scenario.Strategies.Checker]}, Turn{You: protocol.RoleChecker}})
}

func (s *session) playSteps(ctx context.Context) error {
	err := s.speakOutOfChannel(atStart)
	for ; err == nil && !s.finished && s.steps < s.scenario.MaxSteps; s.steps++ {
		err = cmp.Or(s.step(), ctx.Err())
	}
	if err != nil {
		return err
	}
	s.finished = s.finished || len(s.deals) == s.scenario.Deals && !s.anyOpen()
	return s.reveal()
}

// step gives every seat a turn. The clock moves only if no deal did, so a prompt role is never late, and a chatty one can't stall.
func (s *session) step() error {
	before := s.transitions
	for _, seat := range s.seats {
		if err := s.turn(seat); err != nil {
			return err
		}
	}
	if s.transitions != before {
		return nil
	}
	if s.finished = !s.anyOpen(); s.finished {
		return nil
	}
	_, err := s.send(protocol.Tick(1))
	return err
}

func (s *session) turn(seat *seat) error {
	turn := seat.next
	turn.Now, seat.next.Inbox, seat.next.Rejected = s.now, nil, nil
	messages, err := seat.player.Act(turn)
	if err != nil {
		return s.agentFailed(&turn, err) // the scripted roles never fail
	}
	if turn.You == protocol.RoleAgent {
		s.exchanges = append(s.exchanges, exchange{Sent: &turn, Messages: append([]protocol.Message{}, messages...)})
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

func (s *session) agentFailed(turn *Turn, err error) error {
	if !errors.As(err, &s.agentFault) {
		s.agentFault = &protocol.Fault{Kind: protocol.Crash, Detail: err.Error()}
	}
	s.exchanges = append(s.exchanges, exchange{Sent: turn, Fault: s.agentFault})
	return s.agentFault
}

// speak sends a seat's message. The engine trusts from, so this is where the agent is held to its own voice,
// and kept from the features that the target omits.
func (s *session) speak(name string, m protocol.Message) (protocol.Reply, error) {
	if m.Get("from").Absent() {
		m = m.With("from", protocol.String(name))
	}
	if name != protocol.RoleAgent {
		return s.send(s.deceive(m))
	}
	// The engine would take these from anybody.
	reserved := []string{protocol.TypeInit, protocol.TypeTick, protocol.TypeQuery, protocol.TypeOffer}
	outcome := s.rules.Try(m)
	refusal := outcome.Decision.Error
	if m.From() != name || slices.Contains(reserved, m.Type()) {
		refusal = &protocol.Error{Kind: protocol.ValidationError, Code: protocol.CodeUnauthorized, Message: "You can speak only as the agent " + name}
	} else if outcome.Omitted(m, s.transcript.Profile) == "" {
		return s.send(m)
	}
	s.blocked = append(s.blocked, m)
	return protocol.Reply{Error: refusal}, nil
}

// ask gets the target's reply. The seats can't go on without one, so after an unknown outcome the run is played again from its start.
func (s *session) ask(m protocol.Message) (protocol.Reply, error) {
	reply, err := s.target.Send(m)
	if !errors.Is(err, protocol.ErrUnknownOutcome) {
		return reply, err
	}
	_, replies, err := protocol.Play(s.target, s.transcript.Init, append(s.transcript.Messages(), m))
	if err != nil {
		return reply, err
	}
	return replies[len(replies)-1], nil
}

// send passes a message to the target, and what comes of it to the seats.
func (s *session) send(m protocol.Message) (protocol.Reply, error) {
	sent := s.relayed(m)
	profile, want := s.transcript.Profile, s.rules.Apply(sent)
	if feature := want.Omitted(sent, profile); feature != "" {
		return want.Reply, fmt.Errorf("%w: it omits %s", ErrUnsupported, feature)
	}
	got, err := s.ask(sent)
	step := traces.Step{Message: sent, Delivery: got.Delivery}
	if !errors.As(err, &step.Fault) {
		step.Reply = &got
	}
	if s.transcript.Steps = append(s.transcript.Steps, step); err != nil {
		return got, err
	}
	reply := completed(got, want.Reply, profile)
	if s.unworded != nil {
		reply = inOurWords(reply, *want.Nearest(&reply, profile), s.unworded.Handle(sent))
	}
	if sent.From() != m.From() && len(reply.To) > 0 { // the relay hears it, and its author does not
		reply.To = append(slices.DeleteFunc(slices.Clone(reply.To), func(party string) bool { return party == m.From() }), sent.From())
	}
	s.observe(len(s.transcript.Steps), m, reply)
	s.deliver(m, reply)
	return reply, s.injectAfter(m, reply)
}
