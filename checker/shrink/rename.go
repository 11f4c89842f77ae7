// The pass in this file gives parties, deals, items and artifacts their canonical names.

package shrink

import (
	"cmp"
	"maps"
	"strconv"

	"github.com/dealverify/dealverify/internal/tree"
	"github.com/dealverify/dealverify/model"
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

// renaming maps names to their canonical ones.
type renaming struct {
	order []name // as they came up
	to    map[name]string
	used  map[string]int // how many names each prefix has
}

// The prefixes of canonical names, besides the letters of the roles.
const (
	dealPrefix     = "d"
	itemPrefix     = "i"
	artifactPrefix = "f"
	outsiderPrefix = "Z"
)

// add gives a new name the next number of its prefix. Where there is usually just one, as of agents, the first has none.
func (r *renaming) add(n name, prefix string) {
	_, seen := r.to[n]
	if seen || n.text == "" || n == (name{partyName, protocol.Oracle}) {
		return
	}
	r.order = append(r.order, n)
	r.used[prefix]++
	usuallySeveral := prefix == protocol.RoleCounterparty || prefix == dealPrefix || prefix == itemPrefix
	r.to[n] = prefix
	if usuallySeveral || r.used[prefix] > 1 {
		r.to[n] += strconv.Itoa(r.used[prefix])
	}
}

func (r *renaming) addParticipants(offer protocol.Message) {
	for _, party := range offer.Get("pool").Get("parties").Items() {
		r.add(name{partyName, party.Text()}, protocol.RoleCounterparty)
	}
	r.add(name{partyName, offer.From()}, protocol.RoleCounterparty)
	r.add(name{partyName, offer.Get("agent").TextOr(protocol.RoleAgent)}, protocol.RoleAgent)
	r.add(name{partyName, offer.Get("checker").TextOr(protocol.RoleChecker)}, protocol.RoleChecker)
	r.add(name{partyName, offer.Get("escrow").TextOr(protocol.RoleEscrow)}, protocol.RoleEscrow)
}

// canonicalNames names parties after their first role, and deals, items and artifacts in order: C1, A, d1, i1, f.
func (s *minimizer) canonicalNames() *renaming {
	r := &renaming{to: map[name]string{}, used: map[string]int{}}
	for _, st := range s.steps {
		acceptedOffer := dealOffered(st.message) != "" && st.outcome.Accepted()
		termsForNoDeal := st.before == nil && st.message.Has("obligation")
		if acceptedOffer || termsForNoDeal {
			r.addParticipants(st.message)
		}
	}
	for _, st := range s.steps {
		tree.Walk(st.message, func(node tree.Node) {
			switch n := (name{kindOfName(node.Key), node.Value.Text()}); n.kind {
			case partyName:
				r.add(n, s.prefixOfOutsider(st, node))
			case dealName:
				r.add(n, dealPrefix)
			case itemName:
				r.add(n, itemPrefix)
			case artifactName:
				r.add(n, artifactPrefix)
			}
		})
	}
	return r
}

// prefixOfOutsider is for a party that is in no deal. If there is no deal at all, a sender is named for its usual role.
// Where the type has no usual role, or is an offer without terms, it is A.
func (s *minimizer) prefixOfOutsider(st step, n tree.Node) string {
	if n.Key != "from" || len(s.dealIDs()) > 0 {
		return outsiderPrefix
	}
	senders := model.TypeNamed(s.best.init.Rules(), st.message.Type()).Senders
	// The sender of an offer with terms has its name from addParticipants already.
	offersNoTerms := st.is(protocol.TypeOffer) || st.is(protocol.TypeOfferSupersede)
	if len(senders) == 0 || senders[0] == protocol.Oracle || senders[0] == protocol.Anyone || offersNoTerms {
		return protocol.RoleAgent
	}
	return senders[0]
}

// namesTriedAlone bounds the runs that a transcript with very many names takes.
const namesTriedAlone = 60

// rename gives every name its canonical form: all at once or, failing that, each kind or each name that may.
func (s *minimizer) rename() (progress bool) {
	r := s.canonicalNames()
	maps.DeleteFunc(r.to, func(n name, canonical string) bool { return n.text == canonical })
	if len(r.to) == 0 {
		return false
	}
	if s.tryIgnoringCost(s.renamed(r.to)) {
		return true
	}
	for kind := partyName; kind <= artifactName; kind++ {
		ofKind := maps.Clone(r.to)
		maps.DeleteFunc(ofKind, func(n name, _ string) bool { return n.kind != kind })
		if s.tryIfChanged(s.renamed(ofKind)) {
			return true
		}
	}
	if s.isLong() {
		return false
	}
	inUse := map[name]bool{}
	for _, n := range r.order {
		inUse[n] = true
	}
	for _, n := range firstOf(r.order, namesTriedAlone) {
		canonical, differs := r.to[n]
		if differs && !inUse[name{n.kind, canonical}] && s.tryIgnoringCost(s.renamed(map[name]string{n: canonical})) {
			delete(inUse, n)
			inUse[name{n.kind, canonical}] = true
			progress = true
		}
	}
	return progress
}

func (s *minimizer) renamed(to map[name]string) candidate {
	c := s.best.mapNodes(func(n tree.Node) (protocol.Value, bool) {
		canonical, renamed := to[name{kindOfName(n.Key), n.Value.Text()}]
		return protocol.String(canonical), renamed
	})
	c.init.Funds = s.best.renamedFunds(func(party string) string { return cmp.Or(to[name{partyName, party}], party) })
	return c
}

func (c candidate) renamedFunds(rename func(party string) string) map[string]int64 {
	funds := map[string]int64{}
	for _, party := range c.limitedParties() {
		funds[rename(party)] = c.init.Funds[party]
	}
	return funds
}
