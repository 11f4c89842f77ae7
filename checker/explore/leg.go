package explore

import "github.com/dealverify/dealverify/protocol"

// leg is one run of a tour.
type leg struct {
	messages []protocol.Message
	roles    []role
	followUp bool
}

// role says what a message of a leg is for.
type role uint8

const (
	passing role = iota // it takes a transition that another leg counts
	moving              // it takes a new transition to another state
	staying             // it takes a new transition that changes nothing
	looking             // it asks what state the target is in
)

func (r role) counts() bool       { return r == moving || r == staying }
func (r role) changesState() bool { return r == moving || r == passing }

// walker writes down a leg.
type walker struct {
	*trail
	roles []role
	at    *node
}

func (t *tour) newWalker() *walker { return &walker{trail: t.newTrail(), at: t.nodes[0]} }

func (w *walker) follow(a *arc, r role) {
	w.take(a.move)
	w.at, w.roles = a.to, append(w.roles, r)
}

// sweep sends every message that changes nothing, and looks whether that was so.
func (w *walker) sweep() {
	for mv := range w.space.moves(w.at.state) {
		if mv.next == w.at.state {
			w.take(mv)
			w.roles = append(w.roles, staying)
		}
	}
	w.lookAtDeals()
}

func (w *walker) look(needs protocol.Feature, m protocol.Message) {
	if !w.space.bounds.omits(needs) {
		w.messages, w.roles = append(w.messages, m), append(w.roles, looking)
	}
}

func (w *walker) lookAtDeals() {
	for i := range w.space.deals {
		if w.space.slot(w.at.state, i) != unused {
			w.look(protocol.FeatureQuery, protocol.Query(dealID(w.ids[i])))
		}
	}
}

// finish looks at what no view of a deal shows: who was deceptive, and the ledger.
func (w *walker) finish() leg {
	for i := range w.space.deals {
		if d := w.space.locals[w.space.slot(w.at.state, i)].model; d != nil && d.State.Closed() {
			w.look(protocol.FeatureOracle, protocol.Reveal(dealID(w.ids[i])))
		}
	}
	w.look(protocol.FeatureQuery, ledgerQuery)
	return leg{messages: w.messages, roles: w.roles}
}
