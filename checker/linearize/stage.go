package linearize

import (
	"fmt"
	"slices"

	"github.com/dealverify/dealverify/internal/generators"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// stage is where a plan is written. The model runs alongside, taking racing calls in the order in which they are listed.
type stage struct {
	generators.Choices
	plan    traces.Transcript
	world   *model.World
	clients int
	deals   []string
	time    int64
}

func newStage(choices generators.Choices, version protocol.Version, profile protocol.Profile, clients int) *stage {
	s := &stage{Choices: choices, clients: clients}
	s.plan = traces.Transcript{Init: protocol.Init{Version: version, Funds: map[string]int64{}}, Profile: profile}
	s.world = model.New(s.plan.Init)
	return s
}

func (s *stage) has(feature protocol.Feature) bool {
	v03Only := feature == protocol.FeaturePool || feature == protocol.FeatureGraduated
	return !s.plan.Profile.Lacks(feature) && (!v03Only || s.plan.Init.Version == protocol.V03)
}

func (s *stage) oneIn(n int) bool { return s.IntN(n) == n-1 }

func pick[T any](s *stage, items []T) T { return items[s.IntN(len(items))] }

// limit gives a party its funds. It must come before the first message.
func (s *stage) limit(party string, funds int) {
	if s.has(protocol.FeatureFunds) {
		s.plan.Init.Funds[party] = int64(funds)
		s.world = model.New(s.plan.Init)
	}
}

// write adds a call to the current wave, unless the target omits what it needs.
func (s *stage) write(call traces.Call, m protocol.Message) {
	if m == nil || s.plan.Profile.Excludes(m, nil) != "" {
		return
	}
	s.world.Apply(m)
	call.Start, call.Return = s.time, s.time+1
	s.plan.Steps = append(s.plan.Steps, traces.Step{Message: m, Call: &call})
}

func (s *stage) endWave() { s.time += 2 }

func (s *stage) say(messages ...protocol.Message) {
	for _, m := range messages {
		s.write(traces.Call{}, m)
		s.endWave()
	}
}

// lane is what one client sends, back to back.
type lane = []protocol.Message

// race gives each message a client of its own, as far as there are clients.
func (s *stage) race(messages ...protocol.Message) {
	lanes := make([]lane, len(messages))
	for i, m := range messages {
		lanes[i] = lane{m}
	}
	s.raceLanes(lanes...)
}

// raceLanes releases the lanes together. Half of the races stay small, since
// few calls overlap best, and in the others the spare clients join in.
func (s *stage) raceLanes(lanes ...lane) {
	if spare := s.clients - len(lanes); spare > 0 && len(s.deals) > 0 && s.oneIn(2) {
		for range 1 + s.IntN(spare) {
			lanes = append(lanes, lane{s.anyMove(pick(s, s.deals))})
		}
	}
	for i, l := range lanes {
		for _, m := range l {
			s.write(traces.Call{Client: i % s.clients}, m)
		}
	}
	s.endWave()
}

func (s *stage) newID() string {
	s.deals = append(s.deals, fmt.Sprint("d", len(s.deals)+1))
	return s.deals[len(s.deals)-1]
}

func (s *stage) plainTerms() protocol.Terms {
	return protocol.Terms{Version: s.plan.Init.Version, Cash: 1, Expires: 2, Deadline: 2, Checklist: []protocol.Item{item("a")}}
}

func item(id string) protocol.Item {
	return protocol.Item{ID: id, Predicate: protocol.ClaimContains, Text: id}
}

func (s *stage) poolTerms(size int) protocol.Terms {
	terms := s.plainTerms()
	for i := range size {
		terms.Pool = append(terms.Pool, fmt.Sprint("C", i+1))
	}
	terms.Quorum = size - s.IntN(size)
	return terms
}

// anyTerms are for a deal that C1 offers.
func (s *stage) anyTerms() protocol.Terms {
	terms := s.plainTerms()
	switch shape := s.IntN(6); {
	case shape == 5 && s.has(protocol.FeaturePool):
		terms = s.poolTerms(2)
	case shape == 4 && s.has(protocol.FeatureGraduated):
		terms.Cash, terms.Checklist = 2, append(terms.Checklist, item("b"))
		terms.Stages = []protocol.Stage{{Cash: 1, Items: []string{"a"}}, {Cash: 1, Items: []string{"b"}}}
	}
	return terms
}

var openStates = []protocol.State{protocol.Offered, protocol.Accepted, protocol.Held, protocol.Adjudicating, protocol.Settling}

// deal offers a new deal and takes it to the state.
func (s *stage) deal(from string, terms protocol.Terms, state protocol.State) string {
	id := s.newID()
	s.say(protocol.Offer(id, from, terms))
	s.drive(id, state)
	return id
}

// drive takes a deal honestly to the state, or as far as it goes.
func (s *stage) drive(id string, state protocol.State) {
	for d := s.world.Deal(id); d != nil && d.State != state && !d.State.Closed(); {
		s.say(generators.Next(d))
		if d == s.world.Deal(id) {
			return
		}
		d = s.world.Deal(id)
	}
}

// next lists the honest steps that a deal waits for: one for each pool member that is to act.
func (s *stage) next(id string) (messages []protocol.Message) {
	d := s.world.Deal(id)
	if d == nil || d.State.Closed() {
		return []protocol.Message{protocol.Query(id)}
	}
	for _, m := range d.Members {
		switch {
		case m.Terms == nil:
			terms := *d.Terms
			terms.Checklist = []protocol.Item{item(m.Name)}
			messages = append(messages, protocol.Offer(id, m.Name, terms))
		case d.State == protocol.Accepted && m.Held == 0 && len(d.Members) > 1:
			messages = append(messages, protocol.Hold(id, d.Terms.Escrow, m.Name, m.Terms.Cash))
		case d.State == protocol.Settling && !m.Settled:
			messages = append(messages, protocol.Settle(id, m.Name, m.Owes(d.Stage), d.Stage))
		}
	}
	if messages == nil {
		return []protocol.Message{generators.Next(d)}
	}
	return messages
}

// closers lists the messages that would close an open deal now.
func (s *stage) closers(id string) []protocol.Message {
	d := s.world.Deal(id)
	if d == nil || d.State.Closed() {
		return []protocol.Message{protocol.Reveal(id)}
	}
	from := d.Members[slices.IndexFunc(d.Members, func(m model.Member) bool { return m.Terms != nil })].Name
	closers := []protocol.Message{protocol.Settle(id, from, d.Terms.Cash+1, 1), s.deadline(id)}
	switch d.State {
	case protocol.Offered, protocol.Accepted:
		closers = append(closers, protocol.Refuse(id, d.Terms.Agent))
	case protocol.Adjudicating:
		closers = append(closers, protocol.Verdict(id, d.Terms.Checker, protocol.Fail, d.Stage))
	case protocol.Settling:
		closers = append(closers, s.next(id)...)
	}
	return closers
}

// deadline is the Tick at which an open deal falls due.
func (s *stage) deadline(id string) protocol.Message {
	return protocol.Tick(max(1, s.world.Deal(id).Due-s.world.Now()))
}

func (s *stage) anyMove(id string) protocol.Message {
	switch s.IntN(8) {
	case 0, 1, 2:
		return pick(s, s.next(id))
	case 3:
		return pick(s, s.closers(id))
	case 4:
		return protocol.Tick(1)
	case 5:
		return protocol.Query("")
	}
	return protocol.Query(id)
}

func (s *stage) queryEverything() {
	for _, id := range s.deals {
		s.say(protocol.Query(id))
	}
	s.say(protocol.Query(""))
}

// finish brings out what a race has left behind: a lost vote, or a deadline that is gone or still set.
func (s *stage) finish() traces.Transcript {
	s.queryEverything()
	if s.oneIn(2) {
		s.drive(pick(s, s.deals), protocol.ClosedSettled)
	}
	s.say(protocol.Tick(100), protocol.Query(""))
	return s.plan
}
