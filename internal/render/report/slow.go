package report

import (
	"fmt"

	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/internal/pace"
	"github.com/dealverify/dealverify/protocol"
)

// NoteSlow says on which messages the target was slow, if on any.
func (r *Report) NoteSlow(meter *pace.Meter) {
	slow, total := meter.Slow()
	for _, waits := range slow {
		r.Notes = append(r.Notes, fmt.Sprintf("%s is slow on %s: %s took %s of the %s spent waiting. The slowest took %s: %s",
			eitherSide(r.Evidence), describe.Name(waits.Longest.Message.Type()), describe.Count(waits.Count, "such message"),
			Seconds(waits.Total.Seconds()), Seconds(total.Seconds()), Seconds(waits.Longest.Time.Seconds()), Phrase(waits.Longest.Message)))
	}
}

// Phrase is a message on one line.
func Phrase(m protocol.Message) string {
	headline, details := describe.Message(m, protocol.Version(m.Get("protocol_version").Text()))
	if details == "" {
		return headline
	}
	return headline + " (" + details + ")"
}
