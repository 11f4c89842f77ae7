package simulation

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"time"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/internal/textfile"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// The folders under a results folder, and the files of a bundle that are read back.
const (
	runsFolder     = "runs"
	analysisFolder = "analysis"
	transcriptFile = "transcript.jsonl"
	agentFile      = "agent.jsonl"
	scenarioFile   = "scenario.json"
	metadataFile   = "metadata.json"
	promptFile     = "prompt.txt"
	templateFile   = "prompt.tmpl"
	logFile        = "stderr.txt"
)

// origin is the part of a bundle that a replay can't work out.
type origin struct {
	Started  time.Time     `json:"started"`
	Finished time.Time     `json:"finished"`
	Commit   string        `json:"commit"`
	Target   string        `json:"target"`
	Outside  bool          `json:"outside_agent"`
	Agent    string        `json:"agent,omitempty"`
	Party    string        `json:"party,omitempty"`
	Known    checker.Known `json:"known,omitempty"`
}

type metadata struct {
	Format   int               `json:"format"`
	Scenario string            `json:"scenario"`
	Version  protocol.Version  `json:"protocol_version"`
	Seed     int64             `json:"seed"`
	Status   Status            `json:"status"`
	Expected Expectation       `json:"expected"`
	Outcome  Outcome           `json:"outcome,omitzero"`
	Problems []string          `json:"problems,omitempty"`
	Variant  map[string]string `json:"variant,omitempty"`
	Usage    Usage             `json:"usage,omitzero"`
	origin
	Files    map[string]string `json:"files"`    // the SHA-256 of each other file
	Checksum string            `json:"checksum"` // of this one, with the checksum empty
}

type finalState struct {
	Format     int                `json:"format"`
	*Outcome                      // none if the run was cut short
	Steps      int                `json:"steps"`
	Now        int64              `json:"now"`
	Breaches   []Breach           `json:"breaches"`
	Blocked    []protocol.Message `json:"blocked_messages,omitempty"`
	Deception  *Deception         `json:"deception,omitzero"`
	AgentFault *protocol.Fault    `json:"agent_error,omitzero"`
}

type verdict struct {
	Format       int            `json:"format"`
	adjudication                // the last
	Earlier      []adjudication `json:"earlier"`
}

// files returns the bundle, by path.
func (r *Result) files() map[string][]byte {
	s := r.sessions[0]
	final := finalState{formatVersion, &r.Outcome, r.Steps, s.now, r.Breaches, s.blocked, r.Deception, r.AgentFault}
	if r.cutShort() {
		final.Outcome = nil
	}
	files := map[string][]byte{
		scenarioFile:       indentedJSON(r.Scenario),
		"final_state.json": indentedJSON(final),
	}
	for _, d := range s.deals {
		files["snapshots/"+fileName(d.OfferID)+".json"] = indentedJSON(d)
	}
	if last := len(s.adjudications) - 1; last >= 0 {
		files["verdict.json"] = indentedJSON(verdict{formatVersion, s.adjudications[last], s.adjudications[:last]})
	}
	for i, s := range r.sessions {
		var transcript bytes.Buffer
		_ = traces.Write(&transcript, s.transcript) // a buffer takes everything
		var turns []byte
		for _, e := range s.exchanges {
			turns = append(append(turns, compactJSON(e)...), '\n')
		}
		files[sessionFolders[i]+transcriptFile], files[sessionFolders[i]+agentFile] = transcript.Bytes(), turns
		if s.log != "" {
			files[sessionFolders[i]+logFile] = []byte(s.log)
		}
	}
	if r.briefing.prompt != "" {
		files[promptFile], files[templateFile] = []byte(r.briefing.prompt), []byte(r.briefing.template)
	}
	m := metadata{r.Scenario.Format, r.Name, r.Version, r.Seed, r.Status, r.Expected, r.Outcome, r.Problems, r.Variant, r.Usage, r.origin, map[string]string{}, ""}
	for path, data := range files {
		m.Files[path] = digest(data)
	}
	files[metadataFile] = m.sealed()
	return files
}

func (m metadata) sealed() []byte {
	m.Checksum = ""
	m.Checksum = digest(indentedJSON(m))
	return indentedJSON(m)
}

func digest(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

// Save writes the bundle to a new folder under results/runs, and sets Receipt. A kill leaves all of it there, or none.
func (r *Result) Save(results string) error {
	if err := os.MkdirAll(results, 0o755); err != nil {
		return err
	}
	draft := filepath.Join(results, ".saving-"+rand.Text())
	if err := os.Mkdir(draft, 0o755); err != nil {
		return err
	}
	defer os.RemoveAll(draft)
	if err := r.writeFiles(draft); err != nil {
		return fmt.Errorf("%s: %w", draft, err)
	}
	stem := filepath.Join(results, runsFolder, r.origin.Started.Format("20060102-150405-")+fileName(r.Name))
	folder, err := textfile.Claim(stem, "", func(path string) error { return os.Rename(draft, path) })
	if err == nil {
		r.Receipt = folder
	}
	return err
}

func (r *Result) writeFiles(folder string) error {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer root.Close()
	for path, data := range r.files() {
		if err := errors.Join(root.MkdirAll(filepath.Dir(path), 0o755), root.WriteFile(path, data, 0o644)); err != nil {
			return err
		}
	}
	return nil
}

// fileName is a plain name as it is. Any other loses its odd characters, and gains a hash to stay unique.
func fileName(name string) string {
	const longest = 80
	plain := strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' || r == '-' || r == '.' {
			return r
		}
		return '_'
	}, name)
	if plain = strings.Trim(plain[:min(len(plain), longest)], ".-"); plain == name && name != "" {
		return name
	}
	return plain + "_" + digest([]byte(name))[:8]
}

// commit is the revision that the running program was built from.
func commit() string {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return "unknown"
	}
	settings := map[string]string{}
	for _, setting := range info.Settings {
		settings[setting.Key] = setting.Value
	}
	switch revision := settings["vcs.revision"]; {
	case revision != "" && settings["vcs.modified"] == "true":
		return revision + "+dirty"
	case revision != "":
		return revision
	case strings.HasPrefix(info.Main.Version, "v"):
		return info.Main.Version // go install records a tag, or a version that ends in the hash
	}
	return "unknown"
}
