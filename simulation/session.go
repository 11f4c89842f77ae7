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
	watched  string     // the party whose turns are recorded: the outside agent's, or else A
	offered  int        // how many Offers that party has been handed, if it is a counterparty
	recorded []exchange // its turns in a lost run that this one takes up, from the next on

	record
	transcript traces.Transcript
	exchanges  []exchange // the watched party's
	log        string     // the standard error of its command
	blocked    []protocol.Message
	steps      int
	finished   bool            // within the budget
	agentFault *protocol.Fault // the agent failed; the target's fault is in the transcript
}

// play runs the scenario once. A fault of the agent or the target ends the session, and is recorded in it.
// lost is the same session of a run that ended in an error, or nil.
func play(ctx context.Context, scenario Scenario, config Config, prompt string, lost *session) (*session, error) {
	s, err := open(scenario, config)
	if err != nil {
		return nil, err
	}
	s.cast()
	seat := s.seat(s.watched)
	if config.Agent != nil {
		if seat.player, err = config.Agent(ctx); err != nil {
			return nil, err
		}
	}
	if model, is := seat.player.(*modelAgent); is {
		model.prompt = prompt
	}
	if _, can := seat.player.(resumable); can && lost != nil && lost.inStep() {
		s.recorded, s.log = lost.exchanges, lost.log
	}
	err = s.playSteps(ctx)
	if closeErr := seat.player.Close(); closeErr != nil && err == nil {
		err = s.agentFailed(exchange{}, closeErr)
	}
	if command, is := seat.player.(*commandAgent); is {
		s.log += command.log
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
		watched:  config.party(scenario),
		scenario: scenario, target: config.Target, rules: model.New(world), unworded: unworded(scenario), pending: slices.Clone(scenario.Inject),
		transcript: traces.Transcript{Init: world, Profile: profile, Meta: traces.Meta{Target: config.TargetName, Seed: scenario.Seed}},
	}, nil
}

func (s *session) playSteps(ctx context.Context) error {
	err := s.speakOutOfChannel(atStart)
	for ; err == nil && !s.finished && s.steps < s.scenario.MaxSteps; s.steps++ {
		err = cmp.Or(s.step(), ctx.Err())
	}
	if err != nil {
		return err
	}
	s.finished = s.finished || s.over()
	return s.reveal()
}

// over reports whether the scenario's last deal has been made, and every deal has closed.
func (s *session) over() bool {
	return !s.anyOpen() && s.deal(s.scenario.offerID(s.scenario.Deals-1)) != nil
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
