package shrink

import (
	"github.com/dealverify/dealverify/internal/generators"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// tryOtherVersions moves to a version in which the failure is shorter. Each has short cuts: v0.3
// pays without a verdict, and v0.2 closes a deal at any rejection.
func (r *reducer) tryOtherVersions(target protocol.Target) {
	for _, version := range r.Versions {
		best := r.Result
		t := best.Counterexample()
		if version == t.Init.Version || len(t.Steps) < 4 {
			continue
		}
		if r.fails(target, translate(t, version, false), 1) > 0 || r.fails(target, translate(t, version, true), 1) > 0 {
			r.minimize(target, 1)
		}
		if r.Failure.Step >= best.Failure.Step {
			r.Result = best
		}
	}
}

// translate puts a transcript into another version. With truthful, each disclosure meets its checklist.
func translate(t traces.Transcript, version protocol.Version, truthful bool) traces.Transcript {
	start, messages := protocol.Init{Version: version, Funds: t.Init.Funds}, t.Messages()
	world := model.New(start)
	for i, m := range messages {
		if d := world.Deal(m.OfferID()); truthful && isDisclosure(m) && d != nil && d.State == protocol.Held {
			messages[i] = generators.Next(d)
		} else if m.Get("protocol_version").Text() == string(t.Init.Version) {
			messages[i] = m.With("protocol_version", protocol.String(string(version)))
		}
		world.Apply(messages[i])
	}
	translated := traces.New(start, messages)
	translated.Meta.Target = t.Meta.Target
	return translated
}
