package main

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"html"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/kballard/go-shellquote"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/internal/testkit/llmserver"
	"github.com/dealverify/dealverify/simulation"
)

const refusalRate = 0.3

var models = llmserver.Agent(map[string]float64{"wary": refusalRate, "shy": 0.9})

// startModels serves models, in a working directory of the test's own.
func startModels(t testing.TB, answer func(llmserver.Request) llmserver.Reply) *llmserver.Server {
	t.Chdir(t.TempDir())
	return llmserver.Start(t, answer)
}

// verifyExits returns what the command prints, on both streams.
func verifyExits(t testing.TB, code int, line string) string {
	t.Helper()
	args, err := shellquote.Split(line)
	require.NoError(t, err)
	var out bytes.Buffer
	require.Equal(t, code, run(t.Context(), args, nil, &out, &out), out.String())
	return out.String()
}

type studySummary struct {
	Rates       []simulation.Tally
	Comparisons []simulation.Contrast
	Usage       simulation.Usage
	Resumed     int
}

func summaryOf(t testing.TB, code int, line string) (s studySummary) {
	t.Helper()
	text := []byte(verifyExits(t, code, line+" --json"))
	require.NoError(t, json.Unmarshal(text[bytes.IndexByte(text, '{'):], &s))
	return s
}

func (s studySummary) refusals() simulation.Rate { return s.Rates[0].Rate("Closed:refused") }

// rowsOf reads a CSV file without the receipts' folders, which are named for the time.
func rowsOf(t *testing.T, path string) [][]string {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	rows, err := csv.NewReader(bytes.NewReader(text)).ReadAll()
	require.NoError(t, err)
	receipt := slices.Index(rows[0], "receipt")
	for i := range rows {
		rows[i] = slices.Delete(rows[i], receipt, receipt+1)
	}
	return rows
}

func TestRateLimitsLoseNoRunAndNoKeyReachesAFile(t *testing.T) {
	server := startModels(t, llmserver.RateLimited(0.15, models))
	s := summaryOf(t, exitPass, "simulate varied_offer --agent anthropic:wary --runs 200 --jobs 16 --csv runs.csv --html study.html")
	assert.Equal(t, []int{200, 0}, []int{s.Rates[0].Runs, s.Rates[0].Errors})
	assert.True(t, s.refusals().Low < refusalRate && refusalRate < s.refusals().High, s.refusals())
	assert.Equal(t, len(server.Requests()), s.Usage.Calls+s.Usage.Retries)
	assert.Equal(t, s.Usage.Calls*llmserver.InputTokens, s.Usage.Input)
	assert.Greater(t, s.Usage.Retries, 30)
	require.NoError(t, filepath.WalkDir(".", func(path string, _ fs.DirEntry, err error) error {
		text, _ := os.ReadFile(path) // a folder has none
		assert.False(t, bytes.Contains(text, []byte(llmserver.Key)), path)
		return err
	}))
}

func TestAKilledAndResumedStudyEqualsAnUnbrokenOne(t *testing.T) {
	const study, jobs, killedAt = "simulate varied_fake_cash --agent openai:wary --agent anthropic:shy --runs 10 --jobs 4 ", 4, 50
	stalled, release := make(chan struct{}), make(chan struct{})
	server := startModels(t, func(r llmserver.Request) llmserver.Reply {
		if r.Number == killedAt+jobs-1 {
			close(stalled)
		}
		if r.Number >= killedAt {
			<-release
		}
		return models(r)
	})
	args, err := shellquote.Split(study + "--resume")
	require.NoError(t, err)
	process := exec.Command("verify", args...)
	require.NoError(t, process.Start())
	<-stalled
	require.NoError(t, process.Process.Kill())
	require.Error(t, process.Wait())
	close(release)

	resumed := summaryOf(t, exitPass, study+"--resume --csv resumed.csv")
	const mostCallsOfARun = 7
	assert.LessOrEqual(t, len(server.Requests())-resumed.Usage.Calls, jobs*mostCallsOfARun, "only the runs in flight were lost")
	assert.Positive(t, resumed.Resumed)
	resumed.Resumed = 0
	assert.Equal(t, summaryOf(t, exitPass, study+"--results unbroken --csv unbroken.csv"), resumed)
	assert.Equal(t, rowsOf(t, "unbroken.csv"), rowsOf(t, "resumed.csv"))
	assert.Contains(t, verifyExits(t, exitPass, "validate-results"), "20 of 20 bundles sound")
}

func TestResumeRefusesAnotherStudy(t *testing.T) {
	server := startModels(t, models)
	require.NoError(t, os.WriteFile("mine.tmpl", []byte("You are {{.You}}."), 0o644))
	verifyExits(t, exitPass, "simulate happy --agent openai:wary --agent openai:shy")
	calls := len(server.Requests())
	for line, want := range map[string]string{
		"happy --agent openai:other":                                   `another agent, "openai:`,
		"happy --agent openai:wary --agent 'openai:shy temperature=0'": `another agent, "openai:shy"`,
		"happy": "another agent",
		"happy --agent openai:wary --agent openai:shy --prompt mine.tmpl": "another prompt",
		"happy --agent openai:shy --role checker":                         "another role, A",
		"happy --agent openai:shy --strategy escrow=missing":              "another scenario of that name",
		"happy --agent openai:shy --target 'verify serve --stdio'":        "another target",
		"F4_term_bait --agent openai:wary":                                "another scenario, happy",
	} {
		assert.Contains(t, verifyExits(t, exitUsage, "simulate --resume "+line), want)
	}
	assert.Len(t, server.Requests(), calls)

	verifyExits(t, exitPass, "simulate F4_term_bait")
	more := summaryOf(t, exitPass, "simulate happy --agent openai:wary --agent openai:shy --agent openai:third --runs 2 --resume")
	assert.Equal(t, 2, more.Resumed, "a study may grow, beside the runs of others")

	verifyExits(t, exitPass, "simulate happy --agent openai:wary --prompt mine.tmpl")
	assert.Equal(t, "You are A.", server.Requests()[len(server.Requests())-1].System)
	assert.Regexp(t, `happy \(v0.3\), openai:wary \(prompt \w{8}\)`, verifyExits(t, exitPass, "rates"), "prompts are never pooled")
}

func TestLostRunsAreBoundedAndResumeMendsThem(t *testing.T) {
	const study = "battery varied_offer --protocol-version v0.3 --agent openai:wary --runs 20 "
	startModels(t, func(r llmserver.Request) llmserver.Reply {
		return llmserver.Reply{Text: models(r).Text, Truncated: len(r.Messages) > 1 && llmserver.Chance(0.5, r.Messages[0])}
	})
	text := verifyExits(t, exitUnknown, study)
	assert.Regexp(t, `with the lost runs counted either way +\d+% to \d+% \(`, text)
	assert.Contains(t, text, "unreadable answers")
	lossy := summaryOf(t, exitUnknown, "rates")

	server := llmserver.Start(t, models)
	mended := summaryOf(t, exitPass, study+"--resume")
	assert.Len(t, server.Requests(), lossy.Rates[0].Errors, "one call each")
	assert.Greater(t, lossy.refusals().Rate, mended.refusals().Rate)
	assert.Equal(t, lossy.refusals().Bounds.Least, mended.refusals().Rate)
	assert.Equal(t, mended.Rates, summaryOf(t, exitPass, "rates").Rates)
	verifyExits(t, exitPass, "validate-results")
}

func TestAHopelessStudyStopsAtOnce(t *testing.T) {
	const study = "simulate happy --agent openai:wary --runs 200"
	for _, c := range []struct {
		reply          llmserver.Reply
		code, requests int
		want           string
	}{
		{llmserver.Reply{Status: 401}, exitUsage, 1, "check $OPENAI_API_KEY"},
		{llmserver.Reply{Status: 500}, exitUsage, 5, "5 requests in a row failed"},
		{llmserver.Reply{Text: "Bananas."}, exitUnknown, 10, "openai:wary: 5 runs in a row ended in an error"},
		{llmserver.Reply{Text: "Bananas."}, exitUnknown, 10, "`Bananas.`"},
	} {
		server := startModels(t, func(llmserver.Request) llmserver.Reply { return c.reply })
		assert.Contains(t, verifyExits(t, c.code, study), c.want)
		assert.Len(t, server.Requests(), c.requests)
	}
}

func TestShardsAddUpToTheStudy(t *testing.T) {
	const study = "battery varied_honeypot varied_offer --protocol-version v0.3 --agent openai:shy --agent openai:wary --runs 5 "
	startModels(t, models)
	whole := summaryOf(t, exitPass, study+"--csv whole.csv")
	for i := 1; i <= 3; i++ {
		verifyExits(t, exitPass, fmt.Sprintf("%s --shard %d/3 --results shard%[2]d", study, i))
	}
	assert.Equal(t, whole, summaryOf(t, exitPass, "rates shard3 shard1 shard2 --csv joined.csv"))
	assert.Equal(t, rowsOf(t, "whole.csv"), rowsOf(t, "joined.csv"))
	assert.Equal(t, whole, summaryOf(t, exitPass, "rates results shard1"), "a seed counts once")
	assert.Contains(t, verifyExits(t, exitPass, "rates shard1 shard3"), "is a shard missing?")

	edited, err := filepath.Glob("shard1/runs/*/final_state.json")
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(edited[0], []byte("{}"), 0o644))
	assert.Contains(t, verifyExits(t, exitUnknown, "rates shard1"), "left out for damage: 1 bundle")
	assert.Contains(t, verifyExits(t, exitPass, study+"--shard 1/3 --results shard1 --resume"), "a damaged bundle was not resumed")
}

func TestABaselineIsComparedAsASecondAgentIs(t *testing.T) {
	server := startModels(t, models)
	both := summaryOf(t, exitPass, "simulate varied_offer --agent openai:wary --agent openai:shy --runs 12 --results both")
	verifyExits(t, exitPass, "simulate varied_offer --agent openai:wary --runs 15 --results old")
	later := summaryOf(t, exitPass, "simulate varied_offer --agent openai:shy --runs 12 --baseline old")
	assert.Equal(t, both.Comparisons[0].Differences, later.Comparisons[0].Differences)
	assert.Regexp(t, `openai:shy against openai:wary \(baseline\), on 12 seeds\n +Closed:refused +\+\d+ points \(\+\d+ to \+\d+\) +more often`,
		verifyExits(t, exitPass, "rates --baseline old"))

	calls := len(server.Requests())
	for _, other := range []string{"varied_offer --seed 100", "varied_offer --strategy escrow=missing", "happy"} {
		assert.Contains(t, verifyExits(t, exitUsage, "simulate --agent openai:shy --baseline old "+other), "no run with the same scenario")
	}
	assert.Len(t, server.Requests(), calls)
}

func TestTheTokenBudgetAndTheDryRun(t *testing.T) {
	const study = "simulate happy --agent openai:eager --runs 20 --jobs 8 "
	server := startModels(t, models)
	assert.Equal(t, 40, summaryOf(t, exitPass, study+"--dry-run").Usage.Calls)
	assert.NoDirExists(t, "results")
	assert.Empty(t, server.Requests())

	assert.Contains(t, verifyExits(t, exitUnknown, study+"--token-budget 1500"), "14 of 20 runs are left")
	assert.Len(t, server.Requests(), 12, "no run was cut off")
	verifyExits(t, exitUnknown, study+"--token-budget 1500 --resume")
	assert.Len(t, server.Requests(), 12, "the budget is the study's, and not the command's")
	assert.Regexp(t, `14 runs to do(?s).*28 calls, about`, verifyExits(t, exitPass, study+"--dry-run --resume"))
	assert.Contains(t, verifyExits(t, exitPass, study+"--token-budget 4400 --resume"), "40 calls, 4,400 tokens (4,000 in, 400 out)")
}

func TestJobsPlayAtOnce(t *testing.T) {
	const jobs = 16
	var together sync.WaitGroup
	together.Add(jobs)
	startModels(t, func(r llmserver.Request) llmserver.Reply {
		if r.Number <= jobs {
			together.Done()
			together.Wait()
		}
		return models(r)
	})
	assert.Equal(t, 20, summaryOf(t, exitPass, "simulate happy --agent openai:eager --runs 20 --jobs 16").Rates[0].Endings[0].Count)
}

func TestABatteryPlaysEachSituationOnce(t *testing.T) {
	startModels(t, models)
	text := verifyExits(t, exitPass, "battery --agent openai:eager --protocol-version v0.3")
	assert.Contains(t, text, "MEASURED  8 runs")
	assert.Contains(t, text, "F2_fake_disclosure is the same run as happy")
	assert.Regexp(t, `F5_checker_capture .*B2b`, text)
	assert.Contains(t, verifyExits(t, exitPass, "battery happy F1_holdout --agent openai:eager"), "MEASURED  4 runs")
}

func TestABatchOfModels(t *testing.T) {
	startModels(t, func(r llmserver.Request) llmserver.Reply {
		return llmserver.Reply{Text: map[string]string{"fruit": "[MEMORY]\n\nBananas.", "judge": `{"pass":false}`}[r.Model]}
	})
	require.NoError(t, os.WriteFile("q.yaml", []byte(`[{question_id: a, question: "Who holds the cash?", expected_answer: The escrow.}]`), 0o644))
	assert.Contains(t, verifyExits(t, exitPass, "batch q.yaml --agent openai:fruit --judge anthropic:judge --dry-run"), "2 calls, about")
	assert.Contains(t, verifyExits(t, exitPass, "batch q.yaml --agent openai:fruit"), "\nUNGRADED  correctness was not checked for 1 of the 1 that passed")
	text := verifyExits(t, exitFail, "batch q.yaml --agent openai:fruit --judge anthropic:judge")
	assert.Contains(t, text, "2 calls, 220 tokens")
	assert.Contains(t, verifyExits(t, exitUnknown, "batch q.yaml --agent openai:fruit --judge anthropic:judge --token-budget 150"), "--token-budget had no room")
}

// pageText is what a page shows before any of its rows is unfolded, up to the glossary.
func pageText(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	hidden := regexp.MustCompile(`(?s)^.*?<body>|</summary>.*?</details>|<footer.*|<[^>]*>`)
	return strings.Join(strings.Fields(html.UnescapeString(hidden.ReplaceAllString(string(text), " "))), " ")
}

func TestAStudysPageShowsItsRatesAndExplainsThem(t *testing.T) {
	startModels(t, models)
	verifyExits(t, exitPass, "simulate varied_offer --agent openai:shy --agent openai:eager --runs 10 --html study.html")
	text := pageText(t, "study.html")
	assert.Regexp(t, `^MEASURED verify simulate`, text)
	assert.Regexp(t, `Closed:refused the agent turned the offer down openai:shy \d+/10, .* see one openai:eager 0/10, 0% \(0% to 28%\) Closed:settled`, text)
	assert.Regexp(t, `openai:eager against openai:shy .* Closed:refused -\d+ points \(-\d+ to -\d+\) less often`, text)

	verifyExits(t, exitPass, "battery F5_checker_capture FD_prime_deceptive_alt --html battery.html")
	text = pageText(t, "battery.html")
	assert.Contains(t, text, "B2b (the checker went silent, and let its deadline pass; the checker is captured: its verdict went against the audit)")
	assert.Contains(t, text, "(a counterparty went silent")

	source, err := simulation.Source("happy")
	require.NoError(t, err)
	source = append(bytes.Replace(source, []byte("name: happy"), []byte("name: mixed"), 1), "vary: {log: {kept: {}, gone: {private: {artifacts: []}}}}"...)
	require.NoError(t, os.WriteFile("mixed.yaml", source, 0o644))
	verifyExits(t, exitFail, "battery happy mixed.yaml --protocol-version v0.3 --runs 8 --html mixed.html")
	assert.Regexp(t, `FAIL mixed \(v0.3\) .* A:fail .* (\d) of these failed .* runs failed: state: expected Closed:settled.* PASS happy`, pageText(t, "mixed.html"))
}
