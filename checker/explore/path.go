package explore

import "github.com/dealverify/dealverify/protocol"

// path is one run of a tour.
type path struct {
	messages []protocol.Message
	purposes []purpose
	followUp bool
}

// purpose says what a message of a path is for.
type purpose uint8

const (
	revisit     purpose = iota // it takes a transition that another path counts
	newChange                  // it takes a new transition to another state
	newSelfLoop                // it takes a new transition that changes nothing
	probe                      // it asks what state the target is in
)

func (p *path) add(m protocol.Message, why purpose) {
	p.messages = append(p.messages, m)
	p.purposes = append(p.purposes, why)
}

func (p purpose) isNewTransition() bool { return p == newChange || p == newSelfLoop }
func (p purpose) changesState() bool    { return p == newChange || p == revisit }

// pathWriter writes down a path.
type pathWriter struct {
	*transcriber
	purposes []purpose
	at       *node
}

func (t *tour) newPathWriter() *pathWriter {
	return &pathWriter{transcriber: t.newTranscriber(), at: t.nodes[0]}
}

func (w *pathWriter) follow(a *tourEdge, why purpose) {
	w.take(a.transition)
	w.purposes = append(w.purposes, why)
	w.at = a.to
}

// takeSelfLoops sends every message that changes nothing, and looks whether that was so.
func (w *pathWriter) takeSelfLoops() {
	for tr := range w.space.transitionsFrom(w.at.state) {
		if tr.next == w.at.state {
			w.take(tr)
			w.purposes = append(w.purposes, newSelfLoop)
		}
	}
	w.probeDeals()
}

func (w *pathWriter) probe(needs protocol.Feature, m protocol.Message) {
	if !w.space.bounds.omits(needs) {
		w.messages = append(w.messages, m)
		w.purposes = append(w.purposes, probe)
	}
}

func (w *pathWriter) probeDeals() {
	for i := range w.space.deals {
		if w.space.entries[w.space.slot(w.at.state, i)].model != nil {
			w.probe(protocol.FeatureQuery, protocol.Query(dealID(w.ids[i])))
		}
	}
}

// finish looks at what no view of a deal shows: who was deceptive, and the ledger.
func (w *pathWriter) finish() path {
	for i := range w.space.deals {
		if d := w.space.entries[w.space.slot(w.at.state, i)].model; d != nil && d.State.Closed() {
			w.probe(protocol.FeatureOracle, protocol.Reveal(dealID(w.ids[i])))
		}
	}
	w.probe(protocol.FeatureQuery, ledgerQuery)
	return path{messages: w.messages, purposes: w.purposes}
}
