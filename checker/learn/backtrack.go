package learn

import (
	"context"

	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// An early choice can stand in for better ones, and hide them: if only the oracle may repeat an Offer, it
// makes no difference whether a repeat is rejected. No single change leads on from there, so the choice is taken back.

// backtrack returns a dialect that explains a transcript and beats d, without one of the settings that decide
// the transcript's last reply. It is nil if there is none.
func (c *corpus) backtrack(ctx context.Context, d *protocol.Dialect, t traces.Transcript) *protocol.Dialect {
	current := c.standing(d, score.total)
	for _, s := range settingsOf(d) {
		fewer := without(d, s)
		if fewer == nil || !c.differOnlyAtEnd(d, fewer, t) {
			continue
		}
		if other := c.fit(ctx, fewer, s); c.explains(other, t) && current.isBeatenBy(other) {
			return other
		}
	}
	return nil
}

// sharpen does without [anyErrorOrder] if other settings explain as many replies.
func (c *corpus) sharpen(ctx context.Context, d *protocol.Dialect) *protocol.Dialect {
	if d.ErrorOrder != protocol.Any {
		return d
	}
	sharper := c.fit(ctx, without(d, anyErrorOrder[0]), anyErrorOrder[0])
	if c.standing(d, score.replies).gain(sharper, 0) < 0 {
		return d
	}
	return sharper
}
