// This file moves a failure to a version in which it is shorter. Each has short cuts:
// v0.3 pays without a verdict, and v0.2 closes a deal at any rejection.

package shrink

import (
	"github.com/dealverify/dealverify/internal/generators"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// shortestToTranslate is the length from which the versions' short cuts can matter: they come after the hold.
const shortestToTranslate = 4

// tryOtherVersions keeps the version in which the failure is shortest.
func (r *targetShrinker) tryOtherVersions(target protocol.Target) {
	if r.Transcript.Init.Dialect != nil {
		return // it has the one version
	}
	for _, version := range r.Versions {
		best := r.Result
		t := best.Counterexample()
		if version == t.Init.Version || len(t.Steps) < shortestToTranslate || len(t.Steps) > longTranscript {
			continue
		}
		translated := translate(t, version)
		if r.runAndKeep(target, translated, 1) > 0 || r.runAndKeep(target, withFullDisclosures(translated), 1) > 0 {
			r.minimize(target, 1)
		}
		if r.Failure.Step >= best.Failure.Step {
			r.Result = best
		}
	}
}

// translate puts a transcript into another version.
func translate(t traces.Transcript, version protocol.Version) traces.Transcript {
	messages := t.Messages()
	for i, m := range messages {
		if m.Get("protocol_version").Text() == string(t.Init.Version) {
			messages[i] = m.With("protocol_version", protocol.String(string(version)))
		}
	}
	t.Init.Version = version
	return withMessages(t, messages)
}

// withFullDisclosures makes each disclosure meet its checklist, for a version that follows no verdict against the audit.
func withFullDisclosures(t traces.Transcript) traces.Transcript {
	world := model.New(t.Init)
	messages := t.Messages()
	for i, m := range messages {
		if d := world.Deal(m.OfferID()); isDisclosure(m) && d != nil && d.State == protocol.Held {
			messages[i] = generators.NextIn(world.Dialect(), d)
		}
		world.Apply(messages[i])
	}
	return withMessages(t, messages)
}

func withMessages(t traces.Transcript, messages []protocol.Message) traces.Transcript {
	changed := traces.New(t.Init, messages)
	changed.Meta.Target = t.Meta.Target
	return changed
}
