package replay

import (
	"context"
	"fmt"
	"io"
	"iter"
	"math"
	"os"
	"slices"

	"github.com/dealverify/dealverify/cmd/verify/internal/ruleset"
	"github.com/dealverify/dealverify/cmd/verify/internal/save"
	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// File is a trace, which is read once.
type File struct {
	Path  string // or "-" for Stdin
	Stdin io.Reader
	Rules ruleset.Choice

	Overrides []string // notes on the carried dialects that Rules has replaced so far

	messages, typed bool // some were read, and one of them has a type
	fromCase        bool // a transcript was saved for what only its conformance case checks
}

// name is what output calls the trace.
func (f *File) name() string {
	if f.Path == "-" {
		return "standard input"
	}
	return f.Path
}

// FirstDialect peeks at the dialect that the trace starts in. It is nil for a preset, and for what can't be read twice, or at all.
func (f *File) FirstDialect() *protocol.Dialect {
	if info, err := os.Stat(f.Path); f.Path == "-" || err != nil || !info.Mode().IsRegular() {
		return nil
	}
	peek := *f
	for part := range peek.readParts(context.Background(), 1) {
		return part.Init.Dialect
	}
	return nil
}

// Read yields the trace's transcripts.
func (f *File) Read(ctx context.Context) iter.Seq2[traces.Transcript, error] {
	return whole(f.readParts(ctx, math.MaxInt))
}

// whole is for parts that have no limit.
func whole(parts iter.Seq2[traces.Part, error]) iter.Seq2[traces.Transcript, error] {
	return func(yield func(traces.Transcript, error) bool) {
		for part, err := range parts {
			if !yield(part.Transcript, err) {
				return
			}
		}
	}
}

// readParts yields them in parts of up to so many steps.
func (f *File) readParts(ctx context.Context, steps int) iter.Seq2[traces.Part, error] {
	return func(yield func(traces.Part, error) bool) {
		in := f.Stdin
		if f.Path != "-" {
			opened, err := os.Open(f.Path)
			if err != nil {
				yield(traces.Part{}, err)
				return
			}
			defer opened.Close()
			in = opened
		}
		for t, err := range traces.ReadParts(f.name(), interruptible(ctx, in), f.Rules.Version, steps) {
			if err == nil {
				err = f.applyDialect(&t.Init)
			}
			if err == nil && t.Concurrent() && t.HasReference() {
				err = f.errRaceWithReference()
			}
			f.observe(t.Transcript)
			if !yield(t, err) {
				return
			}
		}
	}
}

// applyDialect puts a transcript under --dialect, if that is given. Its messages name their version, so the base must stay.
func (f *File) applyDialect(world *protocol.Init) error {
	chosen := f.Rules
	switch {
	case chosen.Source == "":
		return nil
	case world.Version != chosen.Version:
		return fmt.Errorf("%s has a transcript of %s, and the base of --dialect %s is %s", f.name(), world.Version, chosen.Source, chosen.Version)
	case chosen.Contradicts(world.Dialect):
		note := fmt.Sprintf("--dialect %s overrides the dialect that the trace carries (%s)", chosen.Source, world.Dialect)
		if !slices.Contains(f.Overrides, note) {
			f.Overrides = append(f.Overrides, note)
		}
	}
	world.Dialect = chosen.Dialect
	return nil
}

func (f *File) observe(t traces.Transcript) {
	f.fromCase = f.fromCase || t.Meta.Rule == save.CaseExpectation
	f.messages = f.messages || len(t.Steps) > 0
	f.typed = f.typed || slices.ContainsFunc(t.Steps, func(s traces.Step) bool { return s.Message.Has("type") })
}

// caveats say why a pass of the trace that was read means less than it seems to.
func (f *File) caveats() (notes []string) {
	if f.messages && !f.typed {
		notes = append(notes, fmt.Sprintf(`no message in %s has a "type", so all that was checked is that each is rejected as malformed; is it a trace?`, f.name()))
	}
	if f.fromCase {
		notes = append(notes, "this trace was saved for a conformance case that fails on what a replay does not check, such as an error's words; only verify run-test-suite shows whether that is fixed")
	}
	return notes
}

// interruptible lets Ctrl-C end a read that is waiting for input.
func interruptible(ctx context.Context, r io.Reader) io.Reader {
	reader, writer := io.Pipe()
	context.AfterFunc(ctx, func() { writer.CloseWithError(ctx.Err()) })
	go func() {
		_, err := io.Copy(writer, r)
		writer.CloseWithError(err)
	}()
	return reader
}

// Transcript returns the one with the number, from 1. Given 0, the file must hold only one.
func (f *File) Transcript(ctx context.Context, number int) (chosen traces.Transcript, err error) {
	count := 0
	for t, err := range f.Read(ctx) {
		if err != nil {
			return chosen, err
		}
		count++
		if count == max(1, number) {
			chosen = t
		}
	}
	switch {
	case count > 1 && number == 0:
		return chosen, fmt.Errorf("%s has %d transcripts, and a case is one: choose it with --transcript N", f.Path, count)
	case number < 0 || number > count:
		return chosen, fmt.Errorf("--transcript %d: %s has %s", number, f.Path, describe.Count(count, "transcript"))
	}
	return chosen, nil
}

func (f *File) errRaceWithReference() error {
	return fmt.Errorf("%s holds a concurrent history, which can't be judged against a reference: two right runs may differ", f.name())
}
