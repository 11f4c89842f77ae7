// Command generate writes the extended suite: for each rule of each version, a short case in which
// the model applies it. Run it with go generate, in checker/conformance.
//
// It keeps the cases that are there, since results files and known differences refer to them. To
// have one written afresh, delete its file.
package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dealverify/dealverify/checker/conformance"
	"github.com/dealverify/dealverify/internal/textfile"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

func main() {
	for _, version := range protocol.Versions() {
		if err := writeMissing("cases", version, model.Rules()); err != nil {
			log.Fatal(err)
		}
	}
}

func writeMissing(folder string, version protocol.Version, rules []*model.Rule) error {
	for _, rule := range rules {
		path := filepath.Join(folder, string(version), rule.ID+".json")
		if _, err := os.Stat(path); err == nil || !rule.In(version) {
			continue
		}
		c, err := caseFor(rule, version)
		if err == nil {
			err = textfile.Write(path, c.File())
		}
		if err != nil {
			return fmt.Errorf("%s in %s: %w", rule.ID, version, err)
		}
	}
	return nil
}

func caseFor(rule *model.Rule, version protocol.Version) (conformance.Case, error) {
	t := traces.New(protocol.Init{Version: version}, edited(rule, version))
	shown := 0 // the index of the first message whose reply the case spells out
	if len(t.Steps) == 0 {
		var err error
		if t, err = search(rule, version); err != nil {
			return conformance.Case{}, err
		}
		shown = len(t.Steps) - 1
		t = traces.New(t.Init, append(t.Messages(), probes(rule, t)...))
	}
	t.Meta.Rule = rule.ID
	c, err := conformance.Export(t)
	c.ID, c.Replies = string(version)+"/"+rule.ID, c.Replies[shown:]
	c.Category, _, _ = strings.Cut(rule.ID, ".")
	for i := range c.Replies {
		c.Replies[i] = focus(rule, c.Replies[i])
	}
	return c, err
}

// focus drops what the rule does not decide, so that one fault fails few cases, and a target that
// reports little can still be judged on many.
func focus(rule *model.Rule, want protocol.Object) protocol.Object {
	if rule.ShowsIn != protocol.FieldTo {
		want = want.Without("to")
	}
	if len(want.Get("events").Items()) == 0 && (rule.Error != nil || want.Has("view") || aboutForm(rule)) || rule.ShowsIn == protocol.FieldTo {
		want = want.Without("events")
	}
	return want
}

func aboutForm(rule *model.Rule) bool {
	return strings.HasPrefix(rule.ID, "allow.") || strings.HasPrefix(rule.ID, "form.")
}

// probes are the queries that show those effects of the last message that its reply does not.
func probes(rule *model.Rule, t traces.Transcript) (queries []protocol.Message) {
	if rule.Error != nil || rule.ShowsIn != "" || aboutForm(rule) {
		return nil
	}
	world := model.New(t.Init)
	var last *model.Outcome
	for _, m := range t.Messages() {
		last = world.Apply(m)
	}
	ticks := t.Steps[len(t.Steps)-1].Message.Type() == protocol.TypeTick // its reply has no state
	for _, d := range world.Deals() {
		if !d.State.Closed() || ticks {
			queries = append(queries, protocol.Query(d.ID))
		}
	}
	movesCash := slices.ContainsFunc(last.Reply.Events, func(e protocol.Event) bool { return e.Type == protocol.EventTransfer })
	if movesCash || ticks {
		queries = append(queries, protocol.Query(""))
	}
	return queries
}
