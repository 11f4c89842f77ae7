package diagram

import (
	"slices"
	"strings"

	"github.com/dealverify/dealverify/internal/describe"
)

// Key explains the marks and the breaches that the diagram has, and no others.
func (d *Diagram) Key() []string {
	var key []string
	explain := func(sentence string, has func(Step) bool) {
		if slices.ContainsFunc(d.Steps, has) {
			key = append(key, sentence)
		}
	}
	explain("An arrow goes from a message's sender to its main recipient.", func(s Step) bool { return s.Sender != None && s.Addressee != None })
	explain("A ring marks each other recipient.", func(s Step) bool { return len(s.Copies) > 0 })
	explain("A dot alone is a message that went to nobody.", func(s Step) bool { return s.Sender != None && s.Addressee == None && !s.Rejected })
	explain("× is a message that was rejected.", func(s Step) bool { return s.Sender != None && s.Rejected })
	explain("A dashed line is a message with no sender, such as a Tick, which moves the clock on.", func(s Step) bool { return s.Sender == None })
	var texts []string
	for _, s := range d.Steps {
		texts = append(texts, s.State, s.Outcome)
	}
	for _, f := range d.Findings {
		texts = append(texts, f.Text)
	}
	for _, breach := range describe.Breaches(strings.Join(texts, " ")) {
		key = append(key, breach.Name+" means that "+breach.Meaning+".")
	}
	return key
}
