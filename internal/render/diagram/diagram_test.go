package diagram

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"math/bits"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/internal/render/report"
	"github.com/dealverify/dealverify/internal/testkit/sample"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

func record(messages ...protocol.Message) traces.Transcript {
	world := protocol.Init{Version: protocol.V03}
	return sample.Record(model.New(world), world, messages)
}

func svg(t *testing.T, d *Diagram) string {
	var out bytes.Buffer
	require.NoError(t, d.SVG(&out))
	return out.String()
}

func demo(t *testing.T) *Diagram {
	all, err := traces.Load("testdata/demo.jsonl", "")
	require.NoError(t, err)
	result := checker.Judge(all[0], checker.Options{})
	require.NotNil(t, result.Failure)
	return OfFailure(report.NewFailure(result))
}

func TestThePictureInTheDocsIsCurrent(t *testing.T) {
	const path = "../../../docs/failure.svg"
	want := svg(t, demo(t))
	if os.Getenv("UPDATE_SCRIPTS") != "" {
		require.NoError(t, os.WriteFile(path, []byte(want), 0o644))
	}
	got, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, want, string(got), "to redraw it: UPDATE_SCRIPTS=1 go test ./internal/render/diagram")
}

func TestAFailureIsMarkedAtItsLastStep(t *testing.T) {
	d := demo(t)
	for i, s := range d.Steps {
		assert.Equal(t, i == 5, s.Failing)
	}
	assert.Equal(t, []Finding{{"expected", "d1: pay 1 from C1"}, {"got", "d1: refund 1 to C1"}}, d.Findings[:2])
	assert.Equal(t, "C1: 0, held: 0", d.Steps[5].Cash, "the cash follows the target, not the model")
}

func routes(d *Diagram) (all []string) {
	for _, s := range d.Steps {
		all = append(all, fmt.Sprint(s.Sender, ">", s.Addressee, s.Copies, " ", s.State, " ", s.Cash))
	}
	return all
}

func TestArrowsStatesAndCash(t *testing.T) {
	transcript := record(sample.Lump(protocol.V03, sample.Settled, protocol.Accept("d", "X"), protocol.Tick(1))...)
	d := New(transcript)
	assert.Equal(t, []Lane{{"C", "counterparty"}, {"A", "agent"}, {"K", "checker"}, {"E", "escrow"}, {"X", ""}}, d.Lanes)
	assert.Equal(t, []string{
		"0>1 [2 3] Offered held: 0",
		"1>0 [2 3] Accepted held: 0",
		"3>1 [0 2] Held C: -100, held: 100",
		"1>2 [0 3] Adjudicating C: -100, held: 100",
		"2>0 [1 3] Settling C: -100, held: 100",
		"0>1 [2 3] Closed:settled A: +100, C: -100, held: 0",
		"4>-1 [] Closed:settled A: +100, C: -100, held: 0",
		"-1>-1 []  A: +100, C: -100, held: 0",
	}, routes(d))
	assert.True(t, d.Steps[6].Rejected)
	assert.Empty(t, d.Notes)

	transcript.Profile.Reports = []protocol.ReplyField{}
	for i, step := range transcript.Steps {
		transcript.Steps[i].Reply = &protocol.Reply{OK: step.Reply.OK}
	}
	terse := New(transcript)
	assert.Equal(t, routes(d), routes(terse))
	assert.Contains(t, terse.Notes, "The states are the model's: the target does not report them.")
}

func TestALongCrowdedTranscriptIsCutAndSaysSo(t *testing.T) {
	messages := sample.Lump(protocol.V03, sample.Held)
	for i := range 500 {
		write := protocol.Accept
		if bits.OnesCount(uint(i))%2 == 0 { // an order in which no block comes three times running
			write = protocol.Refuse
		}
		messages = append(messages, write("d", fmt.Sprint("p", i)))
	}
	d := New(record(messages...))
	require.Len(t, d.Steps, mostSteps)
	assert.Equal(t, []string{"Not shown: 403 earlier messages."}, d.Notes)
	assert.Equal(t, Lane{Name: "93 others"}, d.Lanes[mostLanes-1])
	last := d.Steps[mostSteps-1]
	assert.Equal(t, []any{503, "p499", "C: -100, held: 100"}, []any{last.Number, d.Lanes[last.Sender].Name, last.Cash})
}

func hostile(text string) *Diagram {
	return OfFailure(report.Failure{
		Rule: text, Text: text, Transcript: record(protocol.Accept(text, text)), Fault: &protocol.Fault{Detail: text},
		Differences: []checker.Difference{{Expected: text, Got: text}},
	})
}

var hostileTexts = []string{"</text><script>x()</script>", "]]>&\"'\x00\x1b\uFFFE\xff", "a\nend\n%%{init:{}}%%;#", "wrap:$$x$$`<br>"}

func TestSVGKeepsTextAsText(t *testing.T) {
	for _, text := range hostileTexts {
		var picture struct {
			Title  string     `xml:"title"`
			Script []struct{} `xml:"script"`
		}
		d := hostile(text)
		require.NoError(t, xml.Unmarshal([]byte(svg(t, d)), &picture), "%q", text)
		assert.Equal(t, "FAIL "+d.Title, picture.Title)
		assert.Empty(t, picture.Script)
	}
}

func TestMermaidKeepsTextAsText(t *testing.T) {
	statement := regexp.MustCompile(`^    (rect rgba\(.*\)|end|(participant p\d as|Note [a-z ]+\d(,p\d)?:|p\d-[->x]+p\d:) ([\w .,:()/+'-]|#\d+;|<br/>)+)$`)
	for _, text := range hostileTexts {
		source := hostile(text).Mermaid()
		for _, line := range strings.Split(strings.TrimSuffix(source, "\n"), "\n")[1:] {
			assert.Regexp(t, statement, line)
		}
		assert.NotContains(t, source, "wrap:")
	}
}

func TestWrap(t *testing.T) {
	assert.Equal(t, []string{"ab cd", "efghi", "jk l"}, wrap("ab cd efghijk l", 5))
	assert.Equal(t, []string{"世界", "世"}, wrap("世界世", 5))
}
