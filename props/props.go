// Package props checks an engine that is written in Go, from go test:
//
//	func TestEngine(t *testing.T) { props.Check(t, myengine.New) }
//
// A failure is shrunk, saved as failing.jsonl at the root of the module, and printed with the
// commands that replay it. A panic in the engine is a failure like any other.
//
// It adds flags to go test: -props.out=FILE saves failures elsewhere, -props.trace=FILE replays that file instead of
// searching, -props.timeout bounds a call, and -props.preemptions a schedule. rapid's -rapid.checks and -rapid.seed apply.
package props

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"testing"

	"github.com/dealverify/dealverify/checker"
	"github.com/dealverify/dealverify/checker/adapter"
	"github.com/dealverify/dealverify/generators"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// An Option narrows or adjusts a check.
type Option func(*subject) error

// Versions checks only these versions of the protocol. The default is both.
func Versions(versions ...protocol.Version) Option {
	return func(s *subject) error {
		if len(versions) == 0 {
			return errors.New("no version to check")
		}
		s.versions = versions
		return nil
	}
}

// Dialect checks the engine by these rules instead of a version's. newEngine finds them in its world.
func Dialect(dialect *protocol.Dialect) Option {
	return func(s *subject) error {
		if dialect == nil {
			return errors.New("the dialect is nil")
		}
		// A value that was put together in Go is held to what a file may say.
		read, err := protocol.ReadDialect(dialect.Object(), dialect.Base)
		if err == nil {
			err = model.ValidateDialect(read)
		}
		if err != nil {
			return fmt.Errorf("the dialect: %w", err)
		}
		s.dialect = read
		return nil
	}
}

// DialectFile is [Dialect] for the rules in a JSON or YAML file.
func DialectFile(path string) Option {
	return func(s *subject) (err error) {
		s.dialect, err = checker.LoadDialect(path)
		return err
	}
}

// Profile says which reply fields the engine reports, and which features it omits.
func Profile(profile protocol.Profile) Option {
	return func(s *subject) (err error) { s.profile, err = protocol.ReadProfile(profile.Object()); return err }
}

// Judging says what counts as a failure. It replaces what earlier options said about that, but for [MinCoverage].
func Judging(options checker.Options) Option {
	return func(s *subject) error {
		least := cmp.Or(options.MinCoverage, s.options.MinCoverage)
		s.options = options
		s.options.MinCoverage = least
		return options.Known.ValidateIn([]*protocol.Dialect{s.dialect}, options.Properties...)
	}
}

// KnownFile waives the deliberate differences that a JSON or YAML file lists. If it names a dialect's own words, give the [Dialect] first.
func KnownFile(path string) Option {
	return func(s *subject) (err error) {
		s.options.Known, err = checker.LoadKnownIn([]*protocol.Dialect{s.dialect}, path, s.options.Properties...)
		return err
	}
}

// MinCoverage fails a check that reached less than this percentage of the rules that the engine's features allow.
func MinCoverage(percent int) Option {
	return func(s *subject) error {
		if percent < 0 || percent > 100 {
			return errors.New("MinCoverage must be from 0 to 100")
		}
		s.options.MinCoverage = percent
		return nil
	}
}

// Parallel checks the versions at the same time. It is for engines that share no state with one another.
func Parallel() Option {
	return func(s *subject) error { s.parallel = true; return nil }
}

// subject is an engine under test, and how to test it.
type subject struct {
	newEngine func(protocol.Init) protocol.Engine
	name      string
	versions  []protocol.Version
	dialect   *protocol.Dialect // if set, versions has only its base
	profile   protocol.Profile
	options   checker.Options
	parallel  bool
}

func newSubject[E protocol.Engine](t testing.TB, newEngine func(protocol.Init) E, options []Option) *subject {
	t.Helper()
	s := &subject{
		newEngine: func(world protocol.Init) protocol.Engine { return newEngine(world) },
		name:      nameOf(reflect.TypeFor[E]()),
	}
	if err := s.configure(options); err != nil {
		t.Fatal("props:", err)
	}
	return s
}

func (s *subject) configure(options []Option) error {
	if *timeoutFlag <= 0 {
		return errors.New("-props.timeout must be positive")
	}
	for _, option := range options {
		if err := option(s); err != nil {
			return err
		}
	}
	for _, name := range s.options.Demand {
		if err := checker.ValidateProperty(name, s.options.Properties...); err != nil {
			return fmt.Errorf("in Demand: %w", err)
		}
	}
	return cmp.Or(s.chooseVersions(), checkFailFile())
}

func (s *subject) chooseVersions() error {
	for _, version := range s.versions {
		if _, err := protocol.ReadInit(protocol.Init{Version: version}.Object(), ""); err != nil {
			return err
		}
		if s.dialect != nil && version != s.dialect.Base {
			return fmt.Errorf("the dialect's base is %s, so %s can't be checked with it", s.dialect.Base, version)
		}
	}
	if s.dialect != nil {
		s.versions = []protocol.Version{s.dialect.Base}
	} else if s.versions == nil {
		s.versions = protocol.Versions()
	}
	return nil
}

// inDialect puts a transcript of the dialect's base under the dialect, unless it carries one of its own.
func (s *subject) inDialect(transcript traces.Transcript) traces.Transcript {
	if world := &transcript.Init; s.dialect != nil && world.Dialect == nil && world.Version == s.dialect.Base {
		world.Dialect = s.dialect.Init().Dialect
	}
	return transcript
}

// nameOf marks the project's own engine as such, so that verify --trace asks it afresh.
func nameOf(engine reflect.Type) string {
	if engine.Kind() == reflect.Pointer && engine.Elem().PkgPath() == "github.com/dealverify/dealverify/impl" {
		return traces.BuiltIn
	}
	return engine.String()
}

func (s *subject) target() protocol.Target { return patient{s.inProcess(), patience()} }

func (s *subject) inProcess() *adapter.InProcess {
	return &adapter.InProcess{New: s.newEngine, Profile: s.profile}
}

func (s *subject) generator(version protocol.Version) generators.Config {
	return generators.Config{Version: version, Dialect: s.dialect, Profile: s.profile}
}
