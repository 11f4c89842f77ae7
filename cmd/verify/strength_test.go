package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/internal/monitor"
	"github.com/dealverify/dealverify/internal/testkit/sample"
	"github.com/dealverify/dealverify/internal/testkit/testenv"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// subject is a target, with the waivers and the flags that it is judged by.
type subject struct {
	engine  func(protocol.Init) protocol.Engine
	reports []protocol.ReplyField
	known   checker.Known
	flags   []string
	except  string // a command that it gives a real check
}

func correct(world protocol.Init) protocol.Engine { return model.New(world) }

func rejecting(messageType, code string) func(protocol.Init) protocol.Engine {
	return func(world protocol.Init) protocol.Engine { return sample.Rejecting(world, messageType, code) }
}

func accepting(protocol.Init) protocol.Engine {
	return sample.Engine(func(protocol.Message) protocol.Reply { return protocol.Reply{OK: true} })
}

func rightOnlyAtFirst(world protocol.Init) protocol.Engine {
	engine := correct(world)
	return sample.Engine(func(m protocol.Message) protocol.Reply {
		reply := engine.Handle(m)
		engine = sample.Rejecting(world, "", "no")
		return reply
	})
}

func tampering(change func(protocol.Message, *protocol.Reply)) func(protocol.Init) protocol.Engine {
	return func(world protocol.Init) protocol.Engine { return sample.Tamper(model.New(world), change) }
}

func everythingWaived() (known checker.Known) {
	for _, rule := range model.Rules() {
		known = append(known, checker.Waiver{Rule: rule.ID})
	}
	for _, p := range monitor.Properties() {
		known = append(known, checker.Waiver{Property: p.Name})
	}
	return known
}

func (s subject) serve(t *testing.T) (url string) {
	var mu sync.Mutex
	var engine protocol.Engine
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		m := sample.JSON(string(body))
		mu.Lock()
		defer mu.Unlock()
		answer := protocol.Profile{Reports: s.reports}.Object().With("ok", protocol.Bool(true))
		if m.Type() == protocol.TypeInit {
			world, _ := protocol.ReadInit(m, "")
			engine = s.engine(world)
		} else {
			reply := engine.Handle(m)
			answer = reply.Object()
		}
		_, _ = w.Write(answer.AppendJSON(nil))
	}))
	t.Cleanup(server.Close)
	return server.URL
}

// judgingCommands spells a small run of each command that gives a verdict on a target.
func judgingCommands(t *testing.T, dir string) map[string][]string {
	world := protocol.Init{Version: protocol.V03}
	deal := traces.New(world, sample.Lump(protocol.V03, sample.Settled, protocol.Accept("d", "A"), protocol.Query("d"), protocol.Query("")))
	history := traces.New(world, deal.Messages())
	for i := range history.Steps {
		history.Steps[i].Call = &traces.Call{Start: int64(2 * i), Return: int64(2*i + 1)}
		history.Steps[i].Reply = &protocol.Reply{OK: true} // the target's fresh one is judged
	}
	plain, concurrent := filepath.Join(dir, "deals.jsonl"), filepath.Join(dir, "history.jsonl")
	require.NoError(t, traces.Save(plain, deal, deal))
	require.NoError(t, traces.Save(concurrent, history))
	out, results := "--out="+filepath.Join(dir, "failing.jsonl"), "--results="+dir
	return map[string][]string{
		"fuzz":           {"fuzz", "--seed=1", "--checks=30", out},
		"linearize":      {"linearize", "--seed=1", "--checks=40", out},
		"explore":        {"explore", "--deals=1", "--protocol-version=v0.3", "--omit=oracle,supersede", out},
		"run-test-suite": {"run-test-suite", out},
		"trace":          {"--trace", plain},
		"history":        {"--trace", concurrent, "--checks=2"},
		"shrink":         {"shrink", "--trace", plain, out},
		"simulate":       {"simulate", "happy", "--runs=2", results},
		"battery":        {"battery", "--protocol-version=v0.3", results},
	}
}

type verdict struct {
	code      int
	Status    string `json:"status"`
	Shortfall string `json:"shortfall"`
}

func verdictOf(t *testing.T, args ...string) (v verdict) {
	var stdout, stderr strings.Builder
	v.code = run(t.Context(), append(args, "--json"), nil, &stdout, &stderr)
	if strings.Contains(stderr.String(), "nothing ran") { // a simulation needs more than ok
		return v
	}
	require.NoError(t, json.Unmarshal([]byte(stdout.String()), &v), stderr.String())
	return v
}

// underEachCommand skips the commands that don't take the subject's flags.
func (s subject) underEachCommand(t *testing.T, check func(*testing.T, verdict)) {
	dir := t.TempDir()
	known, err := json.Marshal(s.known)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "known.json"), known, 0o600))
	shared := append([]string{"--target", s.serve(t), "--known", filepath.Join(dir, "known.json")}, s.flags...)
	for name, args := range judgingCommands(t, dir) {
		knownOnly := slices.Contains([]string{"run-test-suite", "simulate", "battery"}, name)
		needsModel := name == "linearize" || name == "history"
		if name == s.except || knownOnly && s.flags != nil || needsModel && slices.Contains(s.flags, "--properties-only") {
			continue
		}
		t.Run(name, func(t *testing.T) { check(t, verdictOf(t, slices.Concat(args, shared)...)) })
	}
}

func TestNoCommandPassesAUselessCheck(t *testing.T) {
	onlyOK, propertiesOnly := []protocol.ReplyField{}, []string{"--properties-only"}
	for name, s := range map[string]subject{
		"rejects everything, all waived":           {engine: rejecting("", "no"), known: everythingWaived()},
		"rejects everything and reports only ok":   {engine: rejecting("", "no"), reports: onlyOK, known: everythingWaived()},
		"accepts everything, all waived":           {engine: accepting, known: everythingWaived()},
		"silent form.well_formed":                  {engine: correct, known: checker.Known{{Rule: "form.well_formed", Silent: true}}, except: "run-test-suite"},
		"right only at first, and then silent":     {engine: rightOnlyAtFirst, known: checker.Known{{Rule: "form.well_formed", Silent: true}}},
		"refuses every Settle, without a code":     {engine: rejecting(protocol.TypeSettle, ""), reports: []protocol.ReplyField{protocol.FieldState, protocol.FieldErrorKind, protocol.FieldEvents, protocol.FieldTo}, known: checker.Known{{Rule: "deal.known"}}},
		"refuses every Settle as an unknown deal":  {engine: rejecting(protocol.TypeSettle, protocol.CodeUnknownDeal), known: everythingWaived()},
		"rejects everything, properties only":      {engine: rejecting("", "no"), flags: propertiesOnly},
		"accepts everything, properties waived":    {engine: accepting, known: everythingWaived(), flags: propertiesOnly},
		"the property asked for can't be observed": {engine: correct, reports: onlyOK, flags: []string{"--property=conservation"}},
		"more coverage is asked for":               {engine: correct, flags: []string{"--min-coverage=100"}},
	} {
		t.Run(name, func(t *testing.T) {
			s.underEachCommand(t, func(t *testing.T, v verdict) {
				require.NotEqual(t, exitPass, v.code)
				assert.Equal(t, v.code == exitUnknown, v.Status == "unknown")
				if v.code == exitUnknown && s.reports == nil { // a case may need a field that is not reported
					assert.NotEmpty(t, v.Shortfall)
				}
			})
		})
	}
}

func TestEveryCommandPassesAFairCheck(t *testing.T) {
	ownCode := func(_ protocol.Message, r *protocol.Reply) {
		if r.Error != nil && r.Error.Code == protocol.CodeDealClosed {
			r.Error = &protocol.Error{Kind: r.Error.Kind, Code: "gone", Message: r.Error.Message}
		}
	}
	lateRefusal := func(m protocol.Message, r *protocol.Reply) {
		if m.Type() == protocol.TypeRefuse && r.State == protocol.Held && r.Error.Code == protocol.CodeWrongState {
			*r = protocol.Reply{OK: true, State: protocol.ClosedRefused}
		}
	}
	for name, s := range map[string]subject{
		"no waiver":                      {engine: correct},
		"a waiver of an error's code":    {engine: tampering(ownCode), known: checker.Known{{Rule: "deal.open", Fields: "error.code"}}},
		"a waiver that ends transcripts": {engine: tampering(lateRefusal), known: checker.Known{{Rule: "refuse.needs_state", When: `before.deal.state == "Held"`}}},
		"a silent waiver of a rare rule": {engine: correct, known: checker.Known{{Rule: "evidence.replaces", Silent: true}}},
		"properties only":                {engine: correct, flags: []string{"--properties-only", "--property=conservation", "--min-coverage=10"}},
	} {
		t.Run(name, func(t *testing.T) {
			s.underEachCommand(t, func(t *testing.T, v verdict) { assert.Equal(t, verdict{Status: "pass"}, v) })
		})
	}
}

func TestASmallHonestRunPassesOnEverySeed(t *testing.T) {
	for seed := range 40 {
		for _, more := range []string{"--checks=1", "--checks=20"} {
			assert.Equal(t, verdict{Status: "pass"}, verdictOf(t, "fuzz", fmt.Sprint("--seed=", seed), more), "seed %d, %s", seed, more)
		}
	}
}

func TestTheSmallAdapterPassesAndReachesWhatItsFeaturesAllow(t *testing.T) {
	target := "--target=" + testenv.Tool(t, "python3") + " ../../examples/python/engine.py"
	assert.Equal(t, verdict{Status: "pass"}, verdictOf(t, "fuzz", target, "--seed=1", "--checks=20"))
	assert.Equal(t, verdict{Status: "pass"}, verdictOf(t, "fuzz", target, "--seed=1", "--checks=1000", "--min-coverage=100"))
}

func TestChecksRerunsATraceUntilItFails(t *testing.T) {
	runs := 0
	flaky := subject{engine: func(world protocol.Init) protocol.Engine {
		runs++
		if runs == 5 {
			return accepting(world)
		}
		return correct(world)
	}}
	path := filepath.Join(t.TempDir(), "trace.jsonl")
	require.NoError(t, os.WriteFile(path, []byte(`{"type":"Tick","steps":0}`+"\n"), 0o600))
	assert.Equal(t, exitFail, verdictOf(t, "--trace", path, "--target", flaky.serve(t), "--checks=9").code)
}
