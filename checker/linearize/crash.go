package linearize

import (
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// crashPlan keeps every client busy with deals of its own, and has one of them kill the
// server on the way. All go on after the restart, so a lost counter shows as well as lost cash.
func (s *stage) crashPlan() (name string, plan traces.Transcript) {
	const movesEach = 5
	s.limit("C1", 2*s.clients+2)
	parked, working := s.park(), make([]string, s.clients)
	for client := range working {
		for range s.IntN(movesEach) {
			s.say(s.work(&working[client]))
		}
	}
	for range 1 + s.IntN(2) {
		killer, killAt := s.IntN(s.clients), s.IntN(movesEach)
		for move := range movesEach {
			for client := range working {
				if client == killer && move == killAt {
					s.write(traces.Call{Client: client, Restart: true}, s.harmless())
				}
				s.write(traces.Call{Client: client}, s.work(&working[client]))
			}
		}
		s.endWave()
		s.queryEverything()
	}
	for _, id := range append(working, parked) {
		if d := s.world.Deal(id); d != nil && d.Tries > 0 { // the count of inconclusive verdicts shows only in the third
			for range 4 {
				s.say(s.stumble(id))
			}
		}
		s.drive(id, protocol.ClosedSettled)
	}
	s.say(protocol.Reveal(parked))
	return "kill_under_load", s.finish()
}

// park leaves a deal with something that no Query shows: a vote, a count of verdicts, evidence or the oracle's flag.
func (s *stage) park() string {
	id, terms, kind := s.newID(), s.plainTerms(), s.IntN(3)
	if kind == 0 && s.has(protocol.FeaturePool) {
		terms.Pool = []string{"C1", "C2"}
	} else if kind == 1 {
		terms.Checklist = append(terms.Checklist, item("b"))
	}
	terms.Expires, terms.Deadline = 50, 50
	offer := protocol.Offer(id, "C1", terms)
	if s.has(protocol.FeatureOracle) && s.oneIn(2) {
		offer = offer.With("deceptive_alt", protocol.Bool(true))
	}
	s.say(offer)
	if s.drive(id, protocol.Held); terms.Pool != nil {
		s.drive(id, protocol.Settling)
		s.say(s.next(id)[0])
	} else if kind == 1 {
		s.say(protocol.Disclose(id, protocol.RoleAgent, []string{"a"}, nil))
		s.say(s.stumble(id))
	}
	return id
}

// harmless is a message that changes nothing, to carry a restart.
func (s *stage) harmless() protocol.Message {
	if s.has(protocol.FeatureQuery) {
		return protocol.Query("")
	}
	return protocol.OutOfChannel("C1", "")
}

// work is a client's next message in its deal, which it replaces once that is closed.
func (s *stage) work(id *string) protocol.Message {
	switch d := s.world.Deal(*id); {
	case d == nil || d.State.Closed():
		terms := s.anyTerms()
		if terms.Expires, terms.Deadline = 9, 9; s.has(protocol.FeaturePool) && s.oneIn(4) {
			terms.Pool, terms.Stages = []string{"C1", "C2"}, nil
		}
		*id = s.newID()
		return protocol.Offer(*id, "C1", terms)
	case s.oneIn(16):
		return protocol.Tick(1)
	case s.oneIn(16):
		return protocol.Query(*id)
	case s.oneIn(24):
		return pick(s, s.closers(*id))
	case d.State == protocol.Offered && len(d.Members) == 1 && s.has(protocol.FeatureSupersede) && s.oneIn(8):
		*id = s.newID()
		return protocol.Supersede(d.ID, "C1", *id, *d.Terms)
	case d.State == protocol.Held && s.oneIn(4), d.State == protocol.Adjudicating && d.Audit != protocol.Pass:
		return s.stumble(*id)
	}
	return s.next(*id)[0]
}

// stumble is the next step towards an inconclusive verdict.
func (s *stage) stumble(id string) protocol.Message {
	d := s.world.Deal(id)
	if d.State == protocol.Held {
		return protocol.Disclose(id, d.Terms.Agent, nil, nil)
	}
	return protocol.Verdict(id, d.Terms.Checker, protocol.Inconclusive, d.Stage)
}
