package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const namesFile = "names.txt"

// names is a set of lines, each a kind and a name, such as "flag verify fuzz --seed".
type names map[string]bool

func (n names) add(words ...string) { n[strings.Join(words, " ")] = true }

func recordNames(t tree, folder string) error {
	found, err := listNames(t, folder)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(folder, namesFile), []byte(strings.Join(found, "\n")+"\n"), 0o644)
}

func checkNames(t tree, folder string) error {
	released, err := os.ReadFile(filepath.Join(folder, namesFile))
	if err != nil {
		return err
	}
	if len(released) == 0 {
		return fmt.Errorf("%s is empty", namesFile)
	}
	found, err := listNames(t, folder)
	return errors.Join(err, unmatched("names of the release are gone", string(released), found))
}

// listNames returns what it could find, even with an error.
func listNames(t tree, folder string) ([]string, error) {
	n := names{}
	tags, err := n.addTags(t.source)
	err = errors.Join(err, n.addFlags(t), n.addRules(t), n.addSchemas(t), n.addOutputKeys(t, folder, tags))
	return slices.Sorted(maps.Keys(n)), err
}

var (
	commandLine = regexp.MustCompile(`(?m)^([a-z][\w-]*)\t`)
	flagLine    = regexp.MustCompile(`(?m)^ +(?:(-\w), )?(--[\w-]+)`)
)

// addFlags adds the commands that completion offers, and the flags in the help of each.
func (n names) addFlags(t tree) error {
	offered, err := t.run(t.scratch, call{args: "__complete ''"})
	if err != nil {
		return err
	}
	commands := []string{""}
	for _, match := range commandLine.FindAllStringSubmatch(offered, -1) {
		commands = append(commands, " "+match[1])
	}
	for _, command := range commands {
		help, err := t.run(t.scratch, call{args: command + " --help"})
		if err != nil {
			return err
		}
		_, flags, _ := strings.Cut(help, "\nFlags:\n")
		for _, match := range flagLine.FindAllStringSubmatch(flags, -1) {
			n.add("flag", "verify"+command, match[2])
			if short := match[1]; short != "" {
				n.add("flag", "verify"+command, short)
			}
		}
	}
	return nil
}

func (n names) addRules(t tree) error {
	var list struct {
		Rules      []struct{ ID string }
		Properties []struct{ Name string }
	}
	err := t.decode(t.scratch, call{args: "rules --json"}, &list)
	for _, rule := range list.Rules {
		n.add("rule", rule.ID)
	}
	for _, property := range list.Properties {
		n.add("property", property.Name)
	}
	return err
}

func (t tree) decode(folder string, c call, into any) error {
	printed, err := t.run(folder, c)
	if err != nil {
		return err
	}
	if err := json.Unmarshal([]byte(printed), into); err != nil {
		return fmt.Errorf("verify %s: %w", c.args, err)
	}
	return nil
}
