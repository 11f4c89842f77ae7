// Command generate writes the extended suite: for each rule of each version, a short case in which
// the model applies it. Run it with go generate, in checker/conformance.
//
// It keeps the cases that are there, since results files and known differences refer to them. To
// have a rule's cases written afresh, delete their files.
package main

import (
	"errors"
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
		cases, err := casesFor(rule, version)
		for _, c := range cases {
			err = errors.Join(err, textfile.Write(filepath.Join(folder, c.ID+".json"), c.File()))
		}
		if err != nil {
			return fmt.Errorf("%s in %s: %w", rule.ID, version, err)
		}
	}
	return nil
}

// casesFor returns the rule's plainest case, and one for each setting that the first does not show it in.
func casesFor(rule *model.Rule, version protocol.Version) ([]conformance.Case, error) {
	if messages := edited(rule, version); messages != nil {
		c, err := newCase(rule, traces.New(protocol.Init{Version: version}, messages), 0)
		return []conformance.Case{c}, err
	}
	plainest, found := search(goal{rule: rule}, version)
	if !found {
		return nil, errors.New("no generated transcript applies it: add a move that does")
	}
	var cases []conformance.Case
	for _, s := range append([]setting{{}}, settingsFor(rule, version)...) {
		t, g := plainest, goal{rule, s}
		if s.name != "" {
			if g.metAfter(plainest) > 0 {
				continue
			}
			if t, found = search(g, version); !found {
				continue
			}
		}
		c, err := newCase(rule, traces.New(t.Init, slices.Concat(t.Messages(), siblings(rule, t), probes(rule, t))), len(t.Steps)-1)
		if err != nil {
			return nil, err
		}
		c.ID, c.Description = c.ID+s.name, c.Description+s.sentence
		cases = append(cases, c)
	}
	return cases, nil
}

// newCase spells out the replies from the one with the index first.
func newCase(rule *model.Rule, t traces.Transcript, first int) (conformance.Case, error) {
	t.Meta.Rule = rule.ID
	c, err := conformance.Export(t)
	if err != nil {
		return c, err
	}
	c.ID, c.Replies = string(t.Init.Version)+"/"+rule.ID, c.Replies[first:]
	c.Category, _, _ = strings.Cut(rule.ID, ".")
	for i := range c.Replies {
		c.Replies[i] = focus(rule, c.Replies[i])
	}
	return c, nil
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
	world, last := replay(t)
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

// siblings are messages of other types that the same check rejects at the end of the transcript.
func siblings(rule *model.Rule, t traces.Transcript) (messages []protocol.Message) {
	if rule.Error == nil {
		return nil
	}
	world, _ := replay(t)
	types := []string{t.Steps[len(t.Steps)-1].Message.Type()}
	for _, plain := range plainMessages(t.Init.Version) {
		for _, from := range []string{plain.From(), "C1", protocol.RoleAgent} {
			m := plain.With("from", protocol.String(from))
			if o := world.Try(m); o.Decision == rule && len(o.Deals) == 0 && features(m) == 0 && !slices.Contains(types, m.Type()) {
				messages, types = append(messages, m), append(types, m.Type())
			}
		}
	}
	return messages
}

func replay(t traces.Transcript) (world *model.World, last *model.Outcome) {
	world = model.New(t.Init)
	for _, m := range t.Messages() {
		last = world.Apply(m)
	}
	return world, last
}
