// Command generate writes the extended suite: for each rule of each version, a short case for
// each distinct way in which the model applies it. Run it with go generate, in checker/conformance.
//
// It keeps the cases that are there, since results files and known differences refer to them. To
// have a case written afresh, delete its file.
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
	"github.com/dealverify/dealverify/checker/conformance/internal/focus"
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
	s := suite{folder, version, survey(version)}
	for _, rule := range rules {
		if !rule.In(version) {
			continue
		}
		if err := s.complete(rule); err != nil {
			return fmt.Errorf("%s in %s: %w", rule.ID, version, err)
		}
	}
	return nil
}

// suite is the folder of one version's cases.
type suite struct {
	folder  string
	version protocol.Version
	ways    map[*model.Rule][]way
}

func (s suite) path(g goal) string {
	return filepath.Join(s.folder, string(s.version), g.rule.ID+g.name+".json")
}

func (s suite) has(g goal) bool {
	_, err := os.Stat(s.path(g))
	return err == nil
}

// complete writes the rule's plainest case, and one for each setting that the first does not show it in.
func (s suite) complete(rule *model.Rule) error {
	plain, edits := goal{rule: rule}, edited(rule, s.version)
	if !s.has(plain) {
		if err := s.writePlainest(plain, edits); err != nil {
			return err
		}
	}
	if edits != nil {
		return nil
	}
	cases, err := conformance.Load(s.path(plain))
	if err != nil {
		return err
	}
	plainest := cases[0]
	if len(plainest.Replies) == 0 {
		return fmt.Errorf("%s is no generated case: delete it", s.path(plain))
	}
	shown := traces.New(protocol.Init{Version: s.version, Funds: plainest.Funds}, plainest.Messages)
	for _, setting := range settingsFor(rule, s.version, s.ways[rule]) {
		g := goal{rule, setting}
		if s.has(g) || g.metAfter(shown) >= int(plainest.Replies[0].Get("step").IntOr(0)) {
			continue
		}
		if t, found := search(g, s.version); found {
			err = errors.Join(err, s.writeFound(g, t))
		}
	}
	return err
}

func (s suite) writePlainest(g goal, edits []protocol.Message) error {
	if edits != nil {
		return s.write(g, traces.New(protocol.Init{Version: s.version}, edits), 0)
	}
	t, found := search(g, s.version)
	if !found {
		return errors.New("no generated transcript applies it: add a move that does")
	}
	return s.writeFound(g, t)
}

func (s suite) writeFound(g goal, t traces.Transcript) error {
	return s.write(g, traces.New(t.Init, slices.Concat(t.Messages(), siblings(g.rule, t), focus.Probes(g.rule, t))), len(t.Steps)-1)
}

func (s suite) write(g goal, t traces.Transcript, first int) error {
	c, err := newCase(g.rule, t, first)
	if err != nil {
		return err
	}
	c.ID, c.Description = c.ID+g.name, c.Description+g.sentence
	return textfile.Write(s.path(g), c.File())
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
		c.Replies[i] = focus.On(rule, c.Replies[i])
	}
	return c, nil
}

// siblings are messages of other types that the same check rejects at the end of the transcript.
func siblings(rule *model.Rule, t traces.Transcript) (messages []protocol.Message) {
	if rule.Error == nil {
		return nil
	}
	world, _ := focus.Replay(t)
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
