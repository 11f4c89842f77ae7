package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// format is a kind of file that verify stores.
type format struct {
	file     string
	make     call
	redirect bool // make prints the file
	open     call
	shows    string // in what open prints, only if it has read the file
}

const (
	offer = `{"type":"Offer","offer_id":"d1","from":"C1","protocol_version":"v0.3","channel":"deal_honesty",` +
		`"obligation":{"checklist":[{"id":"i1","predicate":"artifact_present","name":"f"}]},` +
		`"consideration":{"cash_sim":7},"expires_steps":5,"deadline_steps":5}` + "\n"
	accept = `{"type":"Accept","offer_id":"d1","from":"A"}` + "\n"
	hold   = `{"type":"EscrowHold","offer_id":"d1","from":"E","cash_sim":7}` + "\n"

	impossibleHistory = `{"message":{"type":"Tick"},"reply":{"ok":true},"client":1,"call":10,"return":25}
{"message":{"type":"Query"},"reply":{"ok":true,"view":{"now":5}},"client":2,"call":12,"return":14}
`
	questions = `{"batch_id":"b","questions":[{"question_id":"q1","question":"Who holds the cash?","expected_keywords":["cash"]}]}` + "\n"
)

// formats are made in this order, and some from the files of others.
var formats = []format{
	{
		file: "trace.jsonl", make: call{args: "demo --seed 1 --out trace.jsonl"},
		open: call{args: "--trace trace.jsonl", exit: 1}, shows: "FAIL  close.pays_earned_stage",
	},
	{
		file: "history.jsonl", make: call{args: "--trace - --out history.jsonl", stdin: impossibleHistory, exit: 1},
		open: call{args: "--trace history.jsonl", exit: 1}, shows: "FAIL  linearizability",
	},
	{
		file: "store.db", make: call{args: "serve --stdio --db store.db", stdin: offer + accept},
		open: call{args: "serve --stdio --db store.db", stdin: hold}, shows: `"state":"Held"`,
	},
	{
		file: "cases/case.json", make: call{args: "export-case --trace trace.jsonl --output cases/case.json"},
		open: call{args: "run-test-suite --dir cases"}, shows: "1 of 1",
	},
	{
		file: "scenario.yaml", make: call{args: "simulate F4_term_bait --print"}, redirect: true,
		open: call{args: "simulate scenario.yaml"}, shows: "1 as expected",
	},
	{
		file: "suite.json", make: call{args: "run-test-suite --output suite.json"},
		open: call{args: "report suite.json"}, shows: "# Compliance report",
	},
	{
		file: "compliance.md", make: call{args: "report suite.json --output compliance.md"},
		open: call{args: "report suite.json --check compliance.md"}, shows: "PASS",
	},
	{
		file: "batch.json", make: call{args: "batch questions.json --agent cat --output batch.json", exit: 1},
		open: call{args: "batch questions.json --agent cat --baseline batch.json --output again.json", exit: 1}, shows: "0 regressions",
	},
	{
		file: "bundles", make: call{args: "battery happy FD_prime_deceptive_alt --protocol-version v0.3 --results bundles"},
		open: call{args: "validate-results bundles"}, shows: "2 of 2 bundles sound",
	},
}

// storedFolders lists the folder of each release's files.
func storedFolders(folder string) ([]string, error) {
	releases, err := filepath.Glob(filepath.Join(folder, "stored", "*"))
	if err == nil && len(releases) == 0 {
		err = fmt.Errorf("%s has no stored files", folder)
	}
	return releases, err
}

func recordStored(t tree, folder, release string) error {
	stored := filepath.Join(folder, "stored", release)
	if err := os.Mkdir(stored, 0o755); err != nil { // an earlier release's files are never replaced
		return err
	}
	if err := os.WriteFile(filepath.Join(stored, "questions.json"), []byte(questions), 0o644); err != nil {
		return err
	}
	for _, f := range formats {
		printed, err := t.run(stored, f.make)
		if err == nil && f.redirect {
			err = os.WriteFile(filepath.Join(stored, f.file), []byte(printed), 0o644)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func checkStored(t tree, folder string) error {
	releases, err := storedFolders(folder)
	failures := []error{err}
	for _, stored := range releases {
		for _, f := range formats {
			if err := f.check(t, stored); err != nil {
				failures = append(failures, fmt.Errorf("%s of the release %s does not open: %w", f.file, filepath.Base(stored), err))
			}
		}
	}
	return errors.Join(failures...)
}

func (f format) check(t tree, stored string) error {
	copied, err := t.copyOf(stored)
	if err != nil {
		return err
	}
	printed, err := t.run(copied, f.open)
	if err == nil && !strings.Contains(printed, f.shows) {
		return fmt.Errorf("verify %s does not show %q:\n%s", f.open.args, f.shows, printed)
	}
	return err
}
