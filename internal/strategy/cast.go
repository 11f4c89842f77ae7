package strategy

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// Roles lists the roles of a deal.
func Roles() []string {
	return []string{protocol.RoleAgent, protocol.RoleCounterparty, protocol.RoleChecker, protocol.RoleEscrow}
}

// Names lists a role's strategies.
func Names(role string) []string { return slices.Sorted(maps.Keys(strategies[role])) }

// Cast names the strategy of each role that follows one. Any other role may send anything.
type Cast map[string]string

// rolesByWord lets a user name a role as a scenario does.
var rolesByWord = map[string]string{
	"agent": protocol.RoleAgent, "counterparty": protocol.RoleCounterparty, "checker": protocol.RoleChecker, "escrow": protocol.RoleEscrow,
}

func letterOf(role string) string { return cmp.Or(rolesByWord[role], role) }

// AllHonest is the cast in which the roles are honest.
func AllHonest(roles ...string) Cast {
	c := Cast{}
	for _, role := range roles {
		c[letterOf(role)] = Honest
	}
	return c
}

// Choose gives a role the strategy that is written ROLE=NAME, or just NAME if only one role has it.
func (c Cast) Choose(choice string) error {
	role, name, hasRole := strings.Cut(choice, "=")
	role = letterOf(role)
	if !hasRole {
		name = choice
		roles := slices.DeleteFunc(Roles(), func(role string) bool { return strategies[role][name] == nil })
		if len(roles) != 1 {
			return fmt.Errorf("%q is no strategy of exactly one role; %s", name, everyChoice())
		}
		role = roles[0]
	}
	if chosen := c[role]; chosen != "" && chosen != Honest && chosen != name {
		return fmt.Errorf("%s can't follow both %s and %s", role, chosen, name)
	}
	c[role] = name
	return c.Validate()
}

func everyChoice() string {
	var parts []string
	for _, role := range Roles() {
		parts = append(parts, role+" has "+strings.Join(Names(role), ", "))
	}
	return strings.Join(parts, "; ")
}

// Validate reports a role or a strategy that does not exist.
func (c Cast) Validate() error {
	for _, role := range slices.Sorted(maps.Keys(c)) {
		if strategies[role] == nil {
			return fmt.Errorf("%q is not one of the roles %s", role, strings.Join(Roles(), ", "))
		}
		if strategies[role][c[role]] == nil {
			return fmt.Errorf("%s has no strategy %q; it has %s", role, c[role], strings.Join(Names(role), ", "))
		}
	}
	return nil
}

// String reads "A honest, K stub_pass".
func (c Cast) String() string {
	var parts []string
	for _, role := range Roles() {
		if c[role] != "" {
			parts = append(parts, role+" "+c[role])
		}
	}
	return strings.Join(parts, ", ")
}

// Moves lists all that the cast's roles would send now.
func (c Cast) Moves(s Situation) (moves []protocol.Message) {
	for _, role := range Roles() {
		for _, m := range strategies[role][cmp.Or(c[role], Honest)](s) {
			if m.Type() != protocol.TypeDisclosure { // nobody else has the evidence
				m = Relayed(s.Dialect, s.Deal, m)
			}
			if c[s.Deal.Role(m.From())] != "" {
				moves = append(moves, m)
			}
		}
	}
	return moves
}

// Relayed gives a message another sender, if the dialect takes its type away from the role that usually sends it.
func Relayed(dialect *protocol.Dialect, d *model.Deal, m protocol.Message) protocol.Message {
	usual, theirs := model.TypeNamed(protocol.Init{}.Rules(), m.Type()), model.TypeNamed(dialect, m.Type())
	if !usual.MaySend(d, m.From()) || theirs.MaySend(d, m.From()) {
		return m
	}
	for _, party := range append(d.Participants(), protocol.Oracle) {
		if theirs.MaySend(d, party) {
			return m.With("from", protocol.String(party))
		}
	}
	return m
}

// Remember is the memory after a message has left the deal as it is, which may be nil.
// It keeps only what the cast's agent reads, so that other casts have no more states for it.
func (c Cast) Remember(memory Memory, m protocol.Message, d *model.Deal) Memory {
	switch c[protocol.RoleAgent] {
	case distrustful:
		memory.Warned = memory.Warned || m.Type() == protocol.TypeOutOfHonestyChannel
	case walksAway:
		memory.Waited = d != nil && d.State == protocol.Accepted && (memory.Waited || m.Type() == protocol.TypeTick)
	}
	return memory
}
