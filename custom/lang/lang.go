// Package lang reads users' own properties from a file, with conditions written in expr
// (https://expr-lang.org). docs/explore.md lists the fields that they can read.
package lang

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/vm"

	"github.com/dealverify/dealverify/custom"
	"github.com/dealverify/dealverify/internal/monitor"
	"github.com/dealverify/dealverify/internal/textfile"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

type entry struct {
	Name        string         `json:"name"`
	Description string         `json:"description"`
	Always      protocol.Value `json:"always"`
	Sometimes   protocol.Value `json:"sometimes"`
}

// leadingNot finds a condition that starts with what YAML takes for a tag, and silently leaves out.
var leadingNot = regexp.MustCompile(`(?m)^[^#\n]*\b(always|sometimes)["']?:\s+!`)

// Load reads a YAML or JSON list of {name, always: EXPR} and {name, sometimes: EXPR}.
func Load(path string) ([]custom.Property, error) { return LoadIn(nil, path) }

// LoadIn is [Load] for conditions that may name the dialects' own messages, states and errors.
func LoadIn(dialects []*protocol.Dialect, path string) ([]custom.Property, error) {
	text, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	if at := leadingNot.FindIndex(text); at != nil {
		line := 1 + bytes.Count(text[:at[1]], []byte("\n"))
		return nil, fmt.Errorf("%s: line %d: YAML would drop a leading !; write not, or put the condition in quotes", path, line)
	}
	var entries []entry
	if err := textfile.Decode(text, &entries); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if len(entries) == 0 {
		return nil, fmt.Errorf("%s: lists no property", path)
	}
	properties := make([]custom.Property, len(entries))
	for i, e := range entries {
		if properties[i], err = e.compile(dialects); slices.ContainsFunc(entries[:i], func(earlier entry) bool { return earlier.Name == e.Name }) {
			err = errors.New("an earlier property has the same name")
		}
		if err != nil {
			return nil, fmt.Errorf("%s: property %d (%q): %w", path, i+1, e.Name, err)
		}
	}
	return properties, nil
}

func (e entry) compile(dialects []*protocol.Dialect) (p custom.Property, err error) {
	kind, condition := "always", e.Always
	if e.Always.Absent() {
		kind, condition = "sometimes", e.Sometimes
	}
	source, isText := condition.AsString()
	switch {
	case strings.TrimSpace(e.Name) == "":
		return p, errors.New("needs a name")
	case monitor.Lookup(e.Name) != nil || model.Lookup(e.Name) != nil:
		return p, errors.New("a built-in property or rule has that name")
	case e.Always.Absent() == e.Sometimes.Absent():
		return p, errors.New("needs exactly one of always and sometimes")
	case !isText:
		return p, fmt.Errorf("%s: YAML reads this as %s and not as text; put it in quotes", kind, condition)
	case strings.TrimSpace(source) == "":
		return p, fmt.Errorf("%s: is empty", kind)
	}
	p = custom.Property{Name: e.Name, Text: e.Description, Sometimes: kind == "sometimes"}
	if p.Text == "" {
		p.Text = kind + ": " + strings.Join(strings.Fields(source), " ")
	}
	if p.Condition, err = CompileIn(dialects, source); err != nil {
		return p, fmt.Errorf("%s: %w", kind, err)
	}
	uses := usesOf(source)
	p.NamedDealOnly = uses.worlds == uses.narrow
	if p.NamedDealOnly && uses.dealBefore && !uses.message {
		p.Caveat = "it reads before.deal and after.deal, which are empty at a Tick, so it misses what a time-out does; go through after.deals for that"
	}
	return p, nil
}

// Compile type-checks a condition. An error gives the position, and for a typo what exists instead.
func Compile(source string) (func(*custom.Step) (bool, error), error) { return CompileIn(nil, source) }

// CompileIn is [Compile] for a condition that may name the dialects' own messages, states and errors.
func CompileIn(dialects []*protocol.Dialect, source string) (func(*custom.Step) (bool, error), error) {
	options := []expr.Option{
		expr.Env(&custom.Step{}), expr.AsBool(),
		expr.Function("lookup", lookup, (*custom.World).Lookup),
		inKeyOrder("keys", func(key, _ any) any { return key }),
		inKeyOrder("values", func(_, value any) any { return value }),
		inKeyOrder("toPairs", func(key, value any) [2]any { return [2]any{key, value} }),
	}
	for _, clock := range []string{"now", "date", "duration", "timezone"} {
		options = append(options, expr.DisableBuiltin(clock))
	}
	program, err := expr.Compile(source, options...)
	if tree, syntaxErr := parser.Parse(source); syntaxErr == nil {
		if typo := misspelling(tree.Node, vocabularyOf(dialects)); typo != nil {
			err = typo.Bind(file.NewSource(source))
		}
	}
	if at := new(file.Error); errors.As(err, &at) {
		return nil, fmt.Errorf("line %d, column %d: %s%s", at.Line, at.Column+1, explain(at.Message), at.Snippet)
	} else if err != nil {
		return nil, fmt.Errorf("a condition is true or false: %w", err)
	}
	return func(s *custom.Step) (bool, error) { return run(program, s) }, nil
}

func lookup(args ...any) (any, error) { return args[0].(*custom.World).Lookup(args[1].(string)), nil }

var machines = sync.Pool{New: func() any { return new(vm.VM) }}

func run(program *vm.Program, s *custom.Step) (bool, error) {
	machine := machines.Get().(*vm.VM)
	defer machines.Put(machine)
	value, err := machine.Run(program, s)
	if err != nil {
		if at := new(file.Error); errors.As(err, &at) {
			err = fmt.Errorf("line %d, column %d: %s", at.Line, at.Column+1, at.Message)
		}
		return false, err
	}
	met, isBool := value.(bool)
	if !isBool {
		return false, fmt.Errorf("it gives %v, which is neither true nor false", value)
	}
	return met, nil
}
