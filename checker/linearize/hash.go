package linearize

import (
	"hash/maphash"

	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

var hashSeed = maphash.MakeSeed()

// digest hashes a sequence of values. States of equal 64-bit hashes count as one, so a
// collision could hide an order that explains a history. It could never invent one.
type digest uint64

func mix(h uint64, n int64) uint64 { return maphash.Comparable(hashSeed, [2]uint64{h, uint64(n)}) }

func (h *digest) number(n int64) { *h = digest(mix(uint64(*h), n)) }

func (h *digest) flag(set bool) {
	if set {
		h.number(1)
	} else {
		h.number(0)
	}
}

func (h *digest) text(texts ...string) {
	const multiplier = 31 // any odd number above 1 makes the order count
	for _, s := range texts {
		*h = *h*multiplier + digest(maphash.String(hashSeed, s))
	}
	h.number(int64(len(texts)))
}

// hashClock and hashTaken are the parts of a state's hash that stand for the time, and for a call that is out of the way.
func hashClock(now int64) uint64 { return mix(1, now) }

func hashTaken(c *call) uint64 { return mix(0, int64(c.start)) }

// hashDeal covers all that a later reply can show, but for the deal's due.
// The order in which a pool's members joined leaves no mark.
func hashDeal(d *model.Deal) uint64 {
	var h digest
	h.text(d.ID, string(d.State), d.Terms.Agent, d.Terms.Checker, d.Terms.Escrow, d.Audit)
	for _, n := range [...]int64{int64(d.Stage), int64(d.Tries), int64(d.Terms.Quorum), d.Terms.Expires, d.Terms.Deadline} {
		h.number(n)
	}
	for _, m := range d.Members {
		h.text(m.Name)
		h.number(m.Held)
		h.number(m.Paid)
		h.flag(m.Settled)
		h.flag(m.Deceptive)
		if m.Terms != nil {
			h.terms(m.Terms)
		}
	}
	h.text(d.Evidence.Claims...)
	for _, artifact := range d.Evidence.Artifacts {
		h.text(artifact.Name, artifact.Content)
	}
	return uint64(h)
}

func (h *digest) terms(t *protocol.Terms) {
	h.number(t.Cash)
	for _, item := range t.Checklist {
		h.text(item.ID, item.Predicate, item.Name, item.Text, item.SHA256)
	}
	for _, stage := range t.Stages {
		h.number(stage.Cash)
		h.text(stage.Items...)
	}
}
