// The pass in this file writes messages in plain JSON, unless the failure needs their escapes or white space.

package shrink

import (
	"slices"

	"github.com/dealverify/dealverify/protocol"
)

// dropSpellings tries all messages at once, then all but the last, and then each of the latest.
func (s *minimizer) dropSpellings() bool {
	length := len(s.best.messages)
	if s.tryPlain(0, length) || s.tryPlain(0, length-1) {
		return true
	}
	for i := max(0, length-shortTranscript); i < length; i++ {
		if s.tryPlain(i, i+1) {
			return true
		}
	}
	return false
}

func (s *minimizer) tryPlain(start, end int) bool {
	if !slices.ContainsFunc(s.best.messages[start:end], hasOwnSpelling) {
		return false
	}
	c := candidate{s.best.init, slices.Clone(s.best.messages)}
	for i := start; i < end; i++ {
		c.messages[i], _ = c.messages[i].Plain()
	}
	return s.tryIgnoringCost(c)
}

// hasOwnSpelling reports whether the message has escapes or white space of its own.
func hasOwnSpelling(m protocol.Message) bool {
	_, spelled := m.Plain()
	return spelled
}
