package shrink

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/dealverify/dealverify/internal/tree"
	"github.com/dealverify/dealverify/protocol"
)

type nameKind int

const (
	notAName nameKind = iota
	partyName
	dealName
	itemName
	artifactName
)

func kindOfName(key string) nameKind {
	switch key {
	case "from", "agent", "checker", "escrow", "payer", "parties":
		return partyName
	case "offer_id", "new_offer_id":
		return dealName
	case "id", "items":
		return itemName
	case "name":
		return artifactName
	}
	return notAName
}

type name struct {
	kind nameKind
	text string
}

// renaming maps names to their canonical ones, in the order in which they came up.
type renaming struct {
	order []name
	to    map[name]string
	count map[string]int
}

func (r *renaming) add(kind nameKind, text, family string) {
	n := name{kind, text}
	if _, seen := r.to[n]; seen || text == "" || kind == partyName && text == protocol.Oracle {
		return
	}
	r.count[family]++
	canonical := family + strconv.Itoa(r.count[family])
	if r.count[family] == 1 && !slices.Contains([]string{"C", "d", "i"}, family) {
		canonical = family
	}
	r.order, r.to[n] = append(r.order, n), canonical
}

// canonicalNames names parties after their first role, and deals, items and artifacts in order: C1, A, d1, i1, f.
func (s *shrinker) canonicalNames() *renaming {
	r := &renaming{to: map[name]string{}, count: map[string]int{}}
	for _, st := range s.steps {
		if m := st.message; offeredFor(m) != "" && st.outcome.Reply.OK || st.before == nil && m.Has("obligation") {
			for _, party := range m.Get("pool").Get("parties").Items() {
				r.add(partyName, party.Text(), protocol.RoleCounterparty)
			}
			r.add(partyName, m.From(), protocol.RoleCounterparty)
			for _, role := range [...][2]string{{"agent", protocol.RoleAgent}, {"checker", protocol.RoleChecker}, {"escrow", protocol.RoleEscrow}} {
				r.add(partyName, m.Get(role[0]).TextOr(role[1]), role[1])
			}
		}
	}
	families := map[nameKind]string{dealName: "d", itemName: "i", artifactName: "f"}
	for _, st := range s.steps {
		tree.Walk(st.message, func(n tree.Node) {
			if kind := kindOfName(n.Key); kind != notAName {
				r.add(kind, n.Value.Text(), cmp.Or(families[kind], s.familyOfStranger(st, n)))
			}
		})
	}
	return r
}

// familyOfStranger names a party that is in no deal: Z, unless there is no deal for it to be an outsider of.
func (s *shrinker) familyOfStranger(st step, n tree.Node) string {
	if n.Key != "from" || len(s.dealIDs()) > 0 {
		return "Z"
	}
	usual := map[string]string{
		protocol.TypeSettle: protocol.RoleCounterparty, protocol.TypeEscrowHold: protocol.RoleEscrow, protocol.TypeVerdict: protocol.RoleChecker,
	}
	return cmp.Or(usual[st.message.Type()], protocol.RoleAgent)
}

// rename gives every name its canonical form: all at once or, failing that, each that may.
func (s *shrinker) rename() (progress bool) {
	r := s.canonicalNames()
	maps.DeleteFunc(r.to, func(n name, canonical string) bool { return n.text == canonical })
	if len(r.to) == 0 {
		return false
	}
	if s.tryAnyway(s.renamed(r.to)) {
		return true
	}
	inUse := map[name]bool{}
	for _, n := range r.order {
		inUse[n] = true
	}
	for _, n := range r.order[:min(len(r.order), mostNodes)] {
		canonical, differs := r.to[n]
		if differs && !inUse[name{n.kind, canonical}] && s.tryAnyway(s.renamed(map[name]string{n: canonical})) {
			progress, inUse[n], inUse[name{n.kind, canonical}] = true, false, true
		}
	}
	return progress
}

func (s *shrinker) renamed(to map[name]string) candidate {
	c := candidate{world: protocol.Init{Version: s.best.world.Version, Funds: map[string]int64{}}}
	for _, party := range slices.Sorted(maps.Keys(s.best.world.Funds)) {
		c.world.Funds[cmp.Or(to[name{partyName, party}], party)] = s.best.world.Funds[party]
	}
	for _, m := range s.best.messages {
		c.messages = append(c.messages, tree.Map(m, func(n tree.Node) (protocol.Value, bool) {
			canonical, renamed := to[name{kindOfName(n.Key), n.Value.Text()}]
			return protocol.String(canonical), renamed
		}))
	}
	return c
}
