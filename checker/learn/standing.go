package learn

import (
	"slices"

	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// standing is how one dialect fares on a corpus, to measure others against.
type standing struct {
	*corpus
	dialect   *protocol.Dialect
	measure   func(score) int
	explained []traces.Transcript
	failing   []traces.Transcript
	onFailing int // the measure of those, summed
}

func (c *corpus) standing(d *protocol.Dialect, measure func(score) int) standing {
	s := standing{corpus: c, dialect: d, measure: measure}
	for _, t := range c.transcripts {
		if got := c.replay(d, t, nil); got.agreed == len(t.Steps) {
			s.explained = append(s.explained, t)
		} else {
			s.failing = append(s.failing, t)
			s.onFailing += measure(got)
		}
	}
	return s
}

// gain is how much better another dialect does. An explained transcript can only lower
// that, so the count stops as soon as it is below least.
func (s standing) gain(other *protocol.Dialect, least int) int {
	gain := s.gainOnFailing(other)
	for _, t := range s.explained {
		if gain < least {
			break
		}
		gain += s.measure(s.replay(other, t, nil)) - s.measure(score{agreed: len(t.Steps)})
	}
	return gain
}

func (s standing) gainOnFailing(other *protocol.Dialect) int {
	gain := -s.onFailing
	for _, t := range s.failing {
		gain += s.measure(s.replay(other, t, nil))
	}
	return gain
}

// isKeptBy reports whether another dialect explains every transcript that this one does.
func (s standing) isKeptBy(other *protocol.Dialect) bool {
	return !slices.ContainsFunc(s.explained, func(t traces.Transcript) bool { return !s.explains(other, t) })
}

// isBeatenBy reports whether there is another dialect, and it does better.
func (s standing) isBeatenBy(other *protocol.Dialect) bool {
	return other != nil && s.gain(other, 1) > 0
}
