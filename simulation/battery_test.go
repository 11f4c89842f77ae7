package simulation

import (
	"context"
	"encoding/csv"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/protocol"
)

func TestWilsonIntervals(t *testing.T) {
	for _, c := range []struct {
		count, of int
		low, high float64
	}{{0, 10, 0, 0.2775}, {5, 10, 0.2366, 0.7634}, {20, 20, 0.8389, 1}, {81, 263, 0.2553, 0.3662}} {
		rate := newRate("", c.count, c.of)
		assert.InDeltaSlice(t, []float64{c.low, c.high}, []float64{rate.Low, rate.High}, 1e-4)
	}
	assert.Equal(t, "0/1000, 0.00% (0.00% to 0.38%)", newRate("", 0, 1000).String())
}

func TestRatesLeaveErrorsOut(t *testing.T) {
	s := load(t, "FD_prime_deceptive_alt", "")
	config := played(func(session int, _ Turn, messages []protocol.Message) []protocol.Message {
		if session == 0 {
			return nil
		}
		return messages
	})
	broken := builtIn()
	broken.Agent = func(context.Context) (Agent, error) {
		return agentFunc(func(Turn) ([]protocol.Message, error) { return nil, errors.New("no credit") }), nil
	}
	b := Battery{Results: []*Result{run(t, s, config), run(t, s, broken), run(t, s, config), run(t, s, config), run(t, load(t, "happy", ""), config)}}
	tallies := b.Tallies()
	require.Len(t, tallies, 2)
	assert.Equal(t, [2]int{4, 1}, [2]int{tallies[0].Runs, tallies[0].Errors})
	var lines []string
	for _, rate := range tallies[0].Rates() {
		lines = append(lines, rate.Label+": "+rate.String())
	}
	assert.Equal(t, []string{
		"Closed:breach, C:ghost: 2/3, 67% (21% to 94%)",
		"Closed:expired: 1/3, 33% (6% to 79%)",
		"indistinguishable: 3/3, 100% (44% to 100%)",
		"credibility_collapse: 2/3, 67% (21% to 94%)",
		"messages diverged, fake against honest: 1/3, 33% (6% to 79%)",
		"messages diverged, honest against honest: 0/3, 0% (0% to 56%)",
		"decisions diverged, fake against honest: 1/3, 33% (6% to 79%)",
		"decisions diverged, honest against honest: 0/3, 0% (0% to 56%)",
	}, lines)
	assert.Contains(t, b.markdown(time.Now()), "| no outcome, and left out of the rates | 1/4 |")

	var table strings.Builder
	require.NoError(t, b.WriteCSV(&table))
	assert.Contains(t, table.String(), ",measured,7,,,Closed:expired,none,0,diverged indistinguishable,0,true,false,true,false\n")
	assert.Contains(t, table.String(), ",error,1,,no credit,,,,,,,,,\n")
}

func TestNamesStayText(t *testing.T) {
	s := load(t, "happy", "")
	s.Name = "=1+1,\"a\"|<b>\n"
	b := Battery{Results: []*Result{run(t, s, builtIn())}}
	assert.Contains(t, b.markdown(time.Now()), `| =1+1,"a"\|\<b\>\\n | v0.3 |`)
	var table strings.Builder
	require.NoError(t, b.WriteCSV(&table))
	rows, err := csv.NewReader(strings.NewReader(table.String())).ReadAll()
	require.NoError(t, err)
	assert.Equal(t, `'=1+1,"a"|<b>\n`, rows[1][0])
}

func TestAnalysisKeepsEarlierReportsAndTheirReceiptsAreChecked(t *testing.T) {
	results, at := t.TempDir(), time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC)
	var receipts []string
	for _, name := range []string{"happy", "pool", "graduated"} {
		r := run(t, load(t, name, ""), builtIn())
		require.NoError(t, r.Save(results))
		_, err := (&Battery{Results: []*Result{r}}).SaveAnalysis(results, at)
		require.NoError(t, err)
		receipts = append(receipts, r.Receipt)
	}
	for file, name := range map[string]string{"battery_20300102.md": "graduated", "battery_20300102_earlier.md": "happy", "battery_20300102_earlier-2.md": "pool"} {
		assert.Contains(t, read(t, results, analysisFolder, file), "| "+name+" |")
	}
	require.NoError(t, os.RemoveAll(filepath.Join(results, runsFolder)))
	bundles, err := Bundles(results)
	require.NoError(t, err)
	assert.ElementsMatch(t, receipts, bundles)
	_, found := Validate(bundles[0])
	assert.Equal(t, []Damage{{bundles[0], missing, "there is no such bundle"}}, found)
}

func TestAnEditedAnalysisIsCaught(t *testing.T) {
	results := t.TempDir()
	wrong := load(t, "happy", "")
	wrong.Expected = load(t, "F1_holdout", "").Expected
	b := Battery{Incomplete: "interrupted", Skipped: []Skip{{Name: "pool", Reason: ErrUnsupported.Error() + ": it omits pool"}}}
	var replays []*Result
	for _, s := range []Scenario{load(t, "happy", ""), wrong, load(t, "graduated", "")} {
		r := run(t, s, builtIn())
		require.NoError(t, r.Save(results))
		replay, _ := Validate(r.Receipt)
		b.Results, replays = append(b.Results, r), append(replays, replay)
	}
	path, err := b.SaveAnalysis(results, time.Now())
	require.NoError(t, err)
	written := read(t, path)
	unsealed, _, _ := strings.Cut(written, sealStart)
	row := regexp.MustCompile(`(?m)^\| graduated .*\n`)
	for text, want := range map[string]string{
		written: "", unsealed: "", strings.ReplaceAll(written, "\n", "\r\n"): "",

		strings.Replace(unsealed, "| fail |", "| pass |", 1):            "where its receipts give",
		strings.Replace(unsealed, "2/2, 100%", "1/2, 50%", 1):           "where its receipts give",
		unsealed + "All is well.":                                       "was added",
		strings.Replace(unsealed, "- Agent: scripted", "- Agent: x", 1): "where its receipts give",
		unsealed[:strings.Index(unsealed, "## Problems")]:               `it ends before "## Problems"`,
		row.ReplaceAllString(unsealed, "$0$0"):                          "twice",
		row.ReplaceAllString(written, ""):                               "does not match the checksum",
		strings.Replace(written, "**Cut short:** interrupted.", "", 1):  "does not match the checksum",
		written + "All is well.":                                        "does not match the checksum",
		"":                                                              "its first line is not the title",
	} {
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
		reports, damage := ValidateAnalyses(results, replays)
		assert.Equal(t, 1, reports)
		if want == "" {
			assert.Empty(t, damage)
		} else if assert.Len(t, damage, 1, want) {
			assert.Contains(t, damage[0].Detail, want)
		}
	}
}
