package present

import (
	"fmt"
	"slices"
	"time"

	"github.com/dealverify/dealverify/checker/explore"
	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/internal/render/report"
)

// NoteThin warns when time ran out on a search that had got through too little for its pass to mean much.
func NoteThin(r *report.Report, checks int, duration time.Duration, overHTTP bool) {
	const (
		fewMessages = 5000
		stalledRate = 200 // a second; a delayed acknowledgement holds a connection to about 25
	)
	timedOut := duration > 0 && (checks == 0 || r.Transcripts < checks)
	if !timedOut || len(r.Failures) > 0 || r.Incomplete != "" || r.Shortfall != "" || r.Messages >= fewMessages {
		return
	}
	rate := float64(r.Messages) / max(r.Seconds, duration.Seconds())
	note := fmt.Sprintf("this is a thin check: only %s, at %.0f a second. Give it a longer --duration", describe.Count(r.Messages, "message"), rate)
	if overHTTP && rate < stalledRate {
		note += ". If the server takes about 40 ms a reply, turn off Nagle's algorithm (TCP_NODELAY); in Python's http.server, set disable_nagle_algorithm = True on the handler"
	}
	r.Notes = append(r.Notes, note)
}

// WalkNotes say what a walk without a failure has left unchecked.
func WalkNotes(graphs []explore.Graph) (notes []string) {
	if slices.ContainsFunc(graphs, func(g explore.Graph) bool {
		return g.Walk != nil && (g.Walk.Agreed < g.Transitions || g.Walk.FollowUpsAgreed < g.Walk.FollowUps)
	}) {
		notes = append(notes, "the other transitions and follow-ups differ in a way that is waived, or were to be reached through one that does")
	}
	return append(notes, "a walk is a test, not a proof: it reaches each state by only some of its routes, "+
		"and sends only the alphabet, which has no claims, one predicate and few names and amounts; verify fuzz tries others")
}
