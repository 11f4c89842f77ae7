package conformance

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/internal/testkit/testenv"
)

const otherModuleTest = `package mine

import (
	"testing"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/adapter"
	"github.com/dealverify/dealverify/checker/conformance"
	"github.com/dealverify/dealverify/impl"
	"github.com/dealverify/dealverify/protocol"
)

type mute struct{ protocol.Engine }

func (e mute) Handle(m protocol.Message) protocol.Reply {
	r := e.Engine.Handle(m)
	r.To = nil
	return r
}

var target = &adapter.InProcess{New: func(w protocol.Init) protocol.Engine { return mute{impl.New(w)} }}

func TestFaulty(t *testing.T) { conformance.Test(t, target, conformance.Published()) }

func TestKnown(t *testing.T) {
	conformance.Test(t, target, conformance.Published(), checker.Waiver{TestID: "MP-01", Reason: "no delivery"})
}

func TestStale(t *testing.T) { conformance.Test(t, target, conformance.Published()[:1], checker.Waiver{TestID: "SM-01"}) }

func TestOmitting(t *testing.T) {
	narrow := &adapter.InProcess{New: target.New, Profile: protocol.Profile{Omits: []protocol.Feature{protocol.FeaturePool}}}
	conformance.Test(t, narrow, conformance.Published())
}
`

// manualTest is the manual's snippet, with the built-in engine as the reader's.
func manualTest(t *testing.T) string {
	manual, err := os.ReadFile("../../docs/conformance.md")
	require.NoError(t, err)
	_, snippet, _ := strings.Cut(string(manual), "```go")
	snippet, _, _ = strings.Cut(snippet, "```")
	return strings.ReplaceAll(snippet, "myengine.", "impl.")
}

func TestFromAnotherModule(t *testing.T) {
	command := exec.CommandContext(t.Context(), "go", "test", "-v", "-vet=off", ".")
	command.Dir = folder(t, map[string]string{"mine_test.go": otherModuleTest + manualTest(t)})
	testenv.OtherModule(t, command.Dir)
	output, err := command.CombinedOutput()
	require.Error(t, err)
	for _, want := range []string{
		"--- PASS: TestFaulty/SM-01", "--- FAIL: TestFaulty/MP-01", "message 4, to: expected", "rule to.participants: ",
		"--- PASS: TestConformance ", "--- PASS: TestKnown ", "--- SKIP: TestKnown/MP-01", "--- FAIL: TestStale ", "--- FAIL: TestOmitting/MP-02",
	} {
		assert.Contains(t, string(output), want)
	}
}
