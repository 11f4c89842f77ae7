package learn

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// fit climbs from a dialect to one that explains the corpus better than any of its neighbours.
// It leaves alone the option, or the entry of one, that a barred setting is for.
func (c *corpus) fit(ctx context.Context, d *protocol.Dialect, barred ...Setting) *protocol.Dialect {
	allowed := func(candidates ...candidate) []candidate {
		return slices.DeleteFunc(candidates, func(change candidate) bool { return slices.ContainsFunc(barred, change.sets) })
	}
	for ctx.Err() == nil {
		sample, suggested := c.unexplained(d)
		if len(sample.transcripts) == 0 {
			break
		}
		better := c.adopt(d, &sample, sample.improvements(d, allowed(append(neighbours(d), suggested...)...)))
		if better == d {
			better = c.adopt(d, &sample, allowed(anyErrorOrder))
		}
		if better == d {
			break
		}
		d = better
	}
	return d
}

// unexplained returns a transcript for each way in which the dialect fails, and the changes that they suggest.
// Few candidates mend anything, so this small sample spares most of them the whole corpus.
func (c *corpus) unexplained(d *protocol.Dialect) (sample corpus, suggested []candidate) {
	sample.profile = c.profile
	ways := map[string]bool{}
	for _, t := range slices.Backward(c.transcripts) {
		isNew := false
		c.replay(d, t, func(m mismatch) {
			way := fmt.Sprint(m.want.Decision.ID, m.differing, m.want.Reply.State, m.step.Reply.State)
			if !ways[way] {
				ways[way], isNew = true, true
				suggested = append(suggested, m.suggestions(d, c.profile)...)
			}
		})
		if isNew {
			sample.transcripts = append(sample.transcripts, t)
		}
	}
	return sample, distinct(suggested)
}

func distinct(candidates []candidate) []candidate {
	seen := map[string]bool{}
	return slices.DeleteFunc(candidates, func(c candidate) bool {
		key := fmt.Sprint(c)
		repeated := seen[key]
		seen[key] = true
		return repeated
	})
}

// improvements returns the candidates that raise the score, the best first.
func (c *corpus) improvements(d *protocol.Dialect, candidates []candidate) []candidate {
	type scored struct {
		candidate
		gain int
	}
	var better []scored
	current := c.standing(d, score.total)
	for _, change := range candidates {
		changed := with(d, change...)
		if changed == nil {
			continue
		}
		if gain := current.gain(changed, 1); gain > 0 {
			better = append(better, scored{change, gain})
		}
	}
	slices.SortStableFunc(better, func(a, b scored) int { return cmp.Compare(b.gain, a.gain) })
	ranked := make([]candidate, len(better))
	for i, s := range better {
		ranked[i] = s.candidate
	}
	return ranked
}

// adopt takes each candidate in turn that still raises the score, first of the sample and then of the corpus.
func (c *corpus) adopt(d *protocol.Dialect, sample *corpus, ranked []candidate) *protocol.Dialect {
	onSample, onAll := sample.standing(d, score.total), c.standing(d, score.total)
	for _, change := range ranked {
		if changed := with(d, change...); onSample.isBeatenBy(changed) && onAll.isBeatenBy(changed) {
			d = changed
			onSample, onAll = sample.standing(d, score.total), c.standing(d, score.total)
		}
	}
	return d
}

// fitOne returns the best dialect that one change makes of d, and that explains a transcript. It is nil if none raises the score.
func (c *corpus) fitOne(d *protocol.Dialect, t traces.Transcript) *protocol.Dialect {
	return c.best(d, c.only(t).explanations(d))
}

// fitTwo is [corpus.fitOne] with two changes, of which the first alters a reply in the transcript or undoes a setting.
func (c *corpus) fitTwo(d *protocol.Dialect, t traces.Transcript) *protocol.Dialect {
	var dialects []*protocol.Dialect
	for _, first := range c.only(t).alternatives(d, t) {
		dialects = append(dialects, c.only(t).explanations(first)...)
	}
	return c.best(d, dialects)
}

func (c *corpus) only(t traces.Transcript) *corpus { return &corpus{c.profile, []traces.Transcript{t}} }

// best returns the first of the dialects that beats d by most, or nil. Nearly any one reply can be
// explained away, so it must not give up a transcript that d explains.
func (c *corpus) best(d *protocol.Dialect, dialects []*protocol.Dialect) (best *protocol.Dialect) {
	if len(dialects) == 0 {
		return nil
	}
	current, bestGain := c.standing(d, score.total), 0
	for _, other := range dialects {
		if !current.isKeptBy(other) {
			continue
		}
		if gain := current.gainOnFailing(other); gain > bestGain {
			best, bestGain = other, gain
		}
	}
	return best
}

// alternatives lists the dialects next to d that fare otherwise on the corpus or at the end of a transcript,
// and those that do as well with one setting fewer.
func (c *corpus) alternatives(d *protocol.Dialect, t traces.Transcript) (all []*protocol.Dialect) {
	_, suggested := c.unexplained(d)
	current := c.standing(d, score.total)
	for _, change := range append(neighbours(d), suggested...) {
		changed := with(d, change...)
		if changed != nil && (current.gain(changed, 0) != 0 || c.differOnlyAtEnd(d, changed, t)) {
			all = append(all, changed)
		}
	}
	for _, s := range settingsOf(d) {
		if fewer := without(d, s); fewer != nil && current.gain(fewer, 0) >= 0 {
			all = append(all, fewer)
		}
	}
	return all
}

// explanations lists the dialects, one change away from d, that explain the whole corpus.
func (c *corpus) explanations(d *protocol.Dialect) (all []*protocol.Dialect) {
	_, suggested := c.unexplained(d)
	for _, change := range append(append(neighbours(d), suggested...), anyErrorOrder) {
		changed := with(d, change...)
		if changed != nil && !slices.ContainsFunc(c.transcripts, func(t traces.Transcript) bool { return !c.explains(changed, t) }) {
			all = append(all, changed)
		}
	}
	return all
}

// simplify drops each setting without which as many replies agree.
func (c *corpus) simplify(d *protocol.Dialect) *protocol.Dialect {
	current := c.standing(d, score.replies)
	for _, s := range slices.Backward(settingsOf(d)) {
		if fewer := without(current.dialect, s); fewer != nil && current.gain(fewer, 0) >= 0 {
			current = c.standing(fewer, score.replies)
		}
	}
	return current.dialect
}
