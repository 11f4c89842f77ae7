package simulation

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/dealverify/dealverify/internal/textfile"
)

var (
	receiptLink = regexp.MustCompile(`\]\(\.\./` + runsFolder + `/([\w.-]+)/\)`)
	// unrecorded matches what a report says of runs that never happened, and that no bundle can show.
	unrecorded = regexp.MustCompile(`^(\*\*Cut short:\*\* .*|## Not checked|- .*: ` + regexp.QuoteMeta(ErrUnsupported.Error()) + `.*)$`)
)

// analyses lists the battery reports in a results folder.
func analyses(results string) []string {
	paths, _ := fs.Glob(os.DirFS(results), analysisFolder+"/battery_*.md") // the pattern is well-formed
	for i, path := range paths {
		paths[i] = filepath.Join(results, path)
	}
	return paths
}

// receipts lists the bundles that a report links to, in its order.
func receipts(results, report string) (bundles []string) {
	for _, link := range receiptLink.FindAllStringSubmatch(report, -1) {
		bundles = append(bundles, filepath.Join(results, runsFolder, link[1]))
	}
	return bundles
}

// ValidateAnalyses checks each battery report in a results folder against its checksum, and against the report
// that its receipts give. replays are what [Validate] returned for the sound ones among the folder's [Bundles].
// It returns how many reports there are.
func ValidateAnalyses(results string, replays []*Result) (reports int, damage []Damage) {
	sound := map[string]*Result{}
	for _, r := range replays {
		sound[r.Receipt] = r
	}
	paths := analyses(results)
	for _, path := range paths {
		text, err := textfile.Read(path)
		if err != nil {
			damage = append(damage, Damage{path, malformed, err.Error()})
		} else if kind, detail := checkAnalysis(results, strings.ReplaceAll(string(text), "\r\n", "\n"), sound); kind != "" {
			damage = append(damage, Damage{path, kind, detail})
		}
	}
	return len(paths), damage
}

func checkAnalysis(results, report string, sound map[string]*Result) (kind, detail string) {
	title, _, _ := strings.Cut(report, "\n")
	at, err := time.Parse(titleLayout, title)
	if err != nil {
		return malformed, "its first line is not the title of a battery's report"
	}
	body, _, hasSeal := strings.Cut(report, sealStart)
	var battery Battery
	listed := map[string]bool{}
	for _, bundle := range receipts(results, body) {
		if listed[bundle] {
			return edited, "it lists " + bundle + " twice"
		}
		listed[bundle] = true
		battery.Results = append(battery.Results, sound[bundle])
	}
	if !slices.Contains(battery.Results, nil) { // or else that bundle's damage is the news
		difference := firstDifference(body, battery.markdown(at))
		if difference != "" && firstDifference(body, battery.worded(at, false)) != "" {
			return edited, difference
		}
	}
	if hasSeal && strings.TrimSpace(report) != strings.TrimSpace(sealed(body)) {
		return edited, "it does not match the checksum in its last line"
	}
	return "", ""
}

func firstDifference(report, replayed string) string {
	skipped := func(line string) bool { return line == "" || unrecorded.MatchString(line) }
	want := slices.DeleteFunc(strings.Split(replayed, "\n"), skipped)
	for i, line := range strings.Split(report, "\n") {
		switch {
		case skipped(line):
		case len(want) == 0:
			return fmt.Sprintf("line %d was added", i+1)
		case line != want[0]:
			return fmt.Sprintf("line %d is %q, where its receipts give %q", i+1, line, want[0])
		default:
			want = want[1:]
		}
	}
	if len(want) > 0 {
		return fmt.Sprintf("it ends before %q", want[0])
	}
	return ""
}
