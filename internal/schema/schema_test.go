package schema

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/adapter"
	"github.com/dealverify/dealverify/checker/conformance"
	"github.com/dealverify/dealverify/generators"
	"github.com/dealverify/dealverify/impl"
	"github.com/dealverify/dealverify/internal/render/report"
	"github.com/dealverify/dealverify/internal/textfile"
	"github.com/dealverify/dealverify/internal/tree"
	"github.com/dealverify/dealverify/protocol"
)

// decode reads numbers as doubles, as the protocol does, but for those that are too large for one.
func decode(t *testing.T, text string) (v any) {
	if json.Unmarshal([]byte(text), &v) == nil {
		return v
	}
	v, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
	require.NoError(t, err)
	return v
}

func validator(t *testing.T, name string) func(text string) error {
	document, err := Get(name)
	require.NoError(t, err)
	return compile(t, document)
}

func compile(t *testing.T, document protocol.Object) func(text string) error {
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	require.NoError(t, compiler.AddResource("schema.json", decode(t, document.String())))
	compiled, err := compiler.Compile("schema.json")
	require.NoError(t, err)
	return func(text string) error { return compiled.Validate(decode(t, text)) }
}

// beyondSchemas are the rules of form that the description of the message schema leaves to the engine.
var beyondSchemas = strings.Fields(`version.supported value.name terms.item_ids terms.lump_only terms.no_pool terms.stages_sum
	terms.stages_cover terms.pool_quorum terms.pool_includes_sender terms.distinct_roles terms.oracle_reserved`)

func TestMessagesAndRepliesAgreeWithTheModelAndTheEngine(t *testing.T) {
	message, reply := validator(t, "message"), validator(t, "reply")
	refused := map[string]bool{}
	for seed := range 200 {
		run := generators.Generate(generators.Seeded(uint64(seed)), generators.Config{Version: protocol.Versions()[seed%2]})
		engine := impl.New(run.Init)
		for i, m := range run.Messages {
			require.NoError(t, reply(engine.Handle(m).Object().String()))
			rule, err := run.Outcomes[i].Decision, message(m.String())
			switch {
			case slices.Contains(beyondSchemas, rule.ID):
			case rule.Error != nil && rule.Error.Code == protocol.CodeMalformed:
				refused[rule.ID] = assert.Error(t, err, "%s breaks %s", m, rule.ID)
			default:
				require.NoError(t, err, m.String())
			}
		}
	}
	assert.Greater(t, len(refused), 15, "too few rules of form came up")
}

func TestBadRepliesAreRefused(t *testing.T) {
	reply := validator(t, "reply")
	for _, text := range []string{
		`{}`, `{"ok":1}`, `{"ok":true,"state":"Open"}`, `{"ok":false,"error":{"kind":"StateError"}}`, `{"ok":true,"to":"A"}`,
		`{"ok":true,"events":[{"type":"Transfer","offer_id":"d"}]}`, `{"ok":true,"view":{"stages":1}}`,
	} {
		assert.Error(t, reply(text), text)
	}
}

func TestCasesAgreeWithTheReader(t *testing.T) {
	valid := validator(t, "case")
	for _, c := range append(conformance.Published(), conformance.Extended()...) {
		require.NoError(t, valid(string(c.File())), c.ID)
	}
	// Without any one of its values, a case is read if and only if it is valid.
	c, path := conformance.Published()[7], t.TempDir()+"/case.json"
	c.Messages = slices.Repeat([]protocol.Message{{}}, len(c.Messages)+2)
	c.Funds, c.Properties = map[string]int64{"C1": 1}, []string{"quorum"}
	whole, err := protocol.ParseObject(c.File())
	require.NoError(t, err)
	for n := range tree.Size(whole) {
		text := tree.MapNth(whole, n, func(tree.Node) protocol.Value { return protocol.Value{} }).String()
		require.NoError(t, textfile.Write(path, []byte(text)))
		loaded, err := conformance.Load(path)
		require.NoError(t, err)
		assert.Equal(t, valid(text) == nil, run(t, loaded).Problems == nil, text)
	}
}

type crashing struct{ protocol.Engine }

func (e crashing) Handle(m protocol.Message) protocol.Reply {
	if m.OfferID() == "sm-02" {
		panic("boom")
	}
	r := e.Engine.Handle(m)
	if m.OfferID() == "bd-01" || m.OfferID() == "bd-02" {
		r.State = "Lost"
	}
	return r
}

func run(t *testing.T, cases []conformance.Case, known ...checker.Waiver) *conformance.Results {
	target := &adapter.InProcess{
		New:     func(w protocol.Init) protocol.Engine { return crashing{impl.New(w)} },
		Profile: protocol.Profile{Name: "n", Version: "v", Language: "l", Omits: []protocol.Feature{protocol.FeaturePool}},
	}
	results, err := conformance.Run(t.Context(), target, cases, known)
	require.NoError(t, err)
	return results
}

func TestResultsAreValidAndHaveNoFieldThatTheSchemaLacks(t *testing.T) {
	broken, err := conformance.Load("definitions.yaml")
	require.NoError(t, err)
	results := run(t, append(conformance.Published(), broken...), checker.Waiver{TestID: "BD-01", Reason: "r"}, checker.Waiver{Rule: "hold.once", Silent: true})
	results.Command, results.Failures[0].Trace = "verify", "failing.jsonl"
	var text bytes.Buffer
	require.NoError(t, report.WriteJSON(&text, results))

	document, err := Get("results")
	require.NoError(t, err)
	no := protocol.Bool(false)
	closed := compile(t, tree.Set(document.With("additionalProperties", no), no, "$defs", "result", "additionalProperties"))
	require.NoError(t, closed(text.String()))
	require.Error(t, closed(strings.Replace(text.String(), `"PASS"`, `"OK"`, 1)))

	read, err := conformance.ParseResults(text.Bytes())
	require.NoError(t, err)
	var again bytes.Buffer
	require.NoError(t, report.WriteJSON(&again, read))
	assert.Equal(t, text.String(), again.String())
}
