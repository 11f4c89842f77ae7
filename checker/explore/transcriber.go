package explore

import "github.com/dealverify/dealverify/protocol"

// transcriber spells out a path as messages. Under symmetry it keeps track of which deal is in which slot.
type transcriber struct {
	space    *space
	ids      [maxDeals]int
	messages []protocol.Message
}

func (sp *space) newTranscriber() *transcriber {
	t := &transcriber{space: sp}
	for i := range t.ids {
		t.ids[i] = i
	}
	return t
}

// take writes down the transition's message, and then sorts the ids as [space.canonical] sorts the slots.
func (t *transcriber) take(tr transition) {
	sp := t.space
	t.messages = append(t.messages, sp.letters[tr.letter].to(t.ids[tr.slot], t.ids[tr.other]))
	if !sp.symmetric {
		return
	}
	var states slots
	for i := range sp.deals {
		states[i] = sp.slot(tr.next, i)
		for j := i; j > 0 && states[j-1] < states[j]; j-- {
			states[j-1], states[j] = states[j], states[j-1]
			t.ids[j-1], t.ids[j] = t.ids[j], t.ids[j-1]
		}
	}
}
