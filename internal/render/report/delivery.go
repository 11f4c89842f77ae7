// This file puts into words what happened between the test and a service.

package report

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/dealverify/dealverify/checker/linearize"
	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// via says which replica answered and with which status, as in "replica 2, HTTP 200 after 503", or is "".
func via(d *protocol.Delivery) string {
	if d == nil {
		return ""
	}
	var parts []string
	if d.Replica != 0 {
		parts = append(parts, fmt.Sprint("replica ", d.Replica))
	}
	switch {
	case d.Unknown != "" && d.Unknown != protocol.UnknownStatus:
		parts = append(parts, describe.Printable(d.Unknown))
	case d.Status != 0:
		parts = append(parts, fmt.Sprint("HTTP ", d.Status))
	}
	text := strings.Join(parts, ", ")
	if d.Refused != nil {
		text += " after " + statuses(d.Refused)
	}
	return strings.TrimSpace(text)
}

func statuses(all []int) string {
	return strings.Join(numerals(slices.Compact(slices.Sorted(slices.Values(all)))), " and ")
}

// blameDelivery names a cause that lies in how messages were delivered, if there is one. No waiver is the cure for that.
func (f *Failure) blameDelivery(failing int, d linearize.Diagnosis) {
	steps := f.Transcript.Steps
	f.HTTP, f.Lost = steps[failing].Delivery, fromOne(d.Lost)
	bare := slices.IndexFunc(steps, isBare)
	if isBare(steps[failing]) {
		bare = failing
	}
	switch {
	case len(d.Lost) > 0:
		f.Cause = fmt.Sprintf("The crash lost what was acknowledged: the replies after it are as if %s had never been sent.", naming(f.Transcript, d.Lost))
	case len(d.Applied) > 0:
		f.Cause = fmt.Sprintf("The replies are as if %s had taken effect in a try that got HTTP %s, which claims that it had none. "+
			"If that status leaves the outcome open, list it in --indeterminate.", naming(f.Transcript, d.Applied), statuses(steps[d.Applied[0]].Delivery.Refused))
	case len(d.Twice) > 0:
		f.Cause = fmt.Sprintf("The replies are as if %s, whose outcome is unknown, had taken effect twice.", naming(f.Transcript, d.Twice))
	case bare == failing || bare >= 0 && f.Race != nil:
		status := steps[bare].Delivery.Status
		f.Cause = fmt.Sprintf("Message %d got HTTP %d with no reply in its body, which reads as malformed. If it means that the message had no effect, give --not-applied %d.", bare+1, status, status)
		if status == http.StatusBadRequest || status == http.StatusUnprocessableEntity {
			return // those do mean malformed
		}
	case f.Fault != nil && f.HTTP != nil && f.HTTP.Status >= http.StatusInternalServerError:
		f.Cause = fmt.Sprintf("If HTTP %d is to be expected, list it in --not-applied or --indeterminate.", f.HTTP.Status)
	case f.Transcript.HasUnknown() && f.Fault == nil:
		f.Cause = "A message whose outcome is unknown may take effect once, then or later, or not at all. None of these explains the replies."
		return
	default:
		return
	}
	f.Waiver, f.MoreWaivers = nil, nil
}

// isBare reports whether a reply is only how the adapter reads a 4xx without one.
func isBare(step traces.Step) bool {
	if step.Delivery == nil || step.Reply == nil || step.Reply.Error == nil {
		return false
	}
	return strings.HasPrefix(step.Reply.Error.Message, fmt.Sprintf("HTTP %d ", step.Delivery.Status))
}

// naming lists messages, as in "message 2 (Accept d1)".
func naming(t traces.Transcript, indexes []int) string {
	const mostNamed = 5
	var names []string
	for _, i := range indexes[:min(len(indexes), mostNamed)] {
		text, _ := describe.Message(t.Steps[i].Message, t.Init.Version)
		names = append(names, fmt.Sprintf("message %d (%s)", i+1, text))
	}
	if more := len(indexes) - len(names); more > 0 {
		names = append(names, fmt.Sprint(more, " more"))
	}
	return strings.Join(names, " and ")
}
