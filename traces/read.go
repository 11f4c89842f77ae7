package traces

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/dealverify/dealverify/protocol"
)

// Read yields the transcripts of a trace, holding one in memory at a time. One
// without an Init has the given version, or v0.3 given "". The trace may be
// gzipped, and is YAML if its name says so. An error names the file and the
// line, and is the last thing yielded; if it wraps [ErrTorn], the steps before
// the torn line have been yielded too. A file in another of the toolkit's
// formats is an error.
func Read(name string, r io.Reader, version protocol.Version) iter.Seq2[Transcript, error] {
	return func(yield func(Transcript, error) bool) {
		for part, err := range ReadParts(name, r, version, math.MaxInt) {
			if !yield(part.Transcript, err) {
				return
			}
		}
	}
}

// Part is a transcript with only some of its steps.
type Part struct {
	Transcript
	More bool // the next part has the steps that follow
}

// ReadParts is [Read] for transcripts that may be too long to hold. It starts a new part after so many steps.
func ReadParts(name string, r io.Reader, version protocol.Version, steps int) iter.Seq2[Part, error] {
	return func(yield func(Part, error) bool) {
		version = cmp.Or(version, protocol.V03)
		r, err := asJSON(name, r)
		if err != nil {
			yield(Part{}, fmt.Errorf("%s: %w", name, err))
			return
		}
		lines := newScanner(r)
		current, started := Transcript{Init: protocol.Init{Version: version}}, false
		var other lookalike
		for {
			o, line, err := lines.next()
			if err == nil {
				other.see(o)
			} else if foreign := other.err(); foreign != nil {
				yield(Part{}, fmt.Errorf("%s: %w", name, foreign))
				return
			}
			ends := errors.Is(err, io.EOF) || errors.Is(err, ErrTorn) || o.Type() == protocol.TypeInit || isCase(o)
			if ends && started && !yield(Part{Transcript: current}, nil) || errors.Is(err, io.EOF) {
				return
			}
			if err == nil && !ends && len(current.Steps) >= max(1, steps) {
				if !yield(Part{current, true}, nil) {
					return
				}
				current.Steps = nil
			}
			if err == nil {
				started, err = true, current.add(o, line, version)
			}
			if err != nil {
				yield(Part{}, fmt.Errorf("%s:%d: %w", name, line, err))
				return
			}
		}
	}
}

// Load reads every transcript of a file, as [Read] does.
func Load(path string, version protocol.Version) ([]Transcript, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	var all []Transcript
	for t, err := range Read(path, f, version) {
		if err != nil {
			return all, err
		}
		all = append(all, t)
	}
	return all, nil
}

func isCase(o protocol.Object) bool {
	return o.Get("type").Absent() && o.Has("test_id") && o.Has("messages")
}

// add takes in one object of the file. An Init or a conformance case starts the transcript afresh.
func (t *Transcript) add(o protocol.Object, line int, version protocol.Version) (err error) {
	switch {
	case o.Type() == protocol.TypeInit:
		*t, err = readInit(o, version)
	case isCase(o):
		*t, err = readCase(o, line, version)
	case o.Get("type").Absent() && o.Has("message"):
		step := Step{Line: line}
		err = step.readRecord(o)
		t.Steps = append(t.Steps, step)
	default:
		t.Steps = append(t.Steps, Step{Message: o, Line: line})
	}
	return err
}

func readInit(o protocol.Object, version protocol.Version) (t Transcript, err error) {
	meta := o.Get("meta")
	if format := meta.Get("format").IntOr(presetFormat); format > scheduleFormat {
		return t, fmt.Errorf("trace format %d is newer than this program, which reads formats up to %d", format, scheduleFormat)
	}
	t.Meta = Meta{meta.Get("rule").Text(), meta.Get("property").Text(), meta.Get("target").Text(), meta.Get("seed").IntOr(0)}
	if t.Init, err = protocol.ReadInit(o, version); err != nil {
		return t, err
	}
	t.Profile, err = protocol.ReadProfile(o)
	t.Profile.Shared, _ = meta.Get("shared").AsBool()
	t.Profile.ExtraSteps = meta.Get("extra_steps").IntOr(0)
	return t, err
}

func readCase(o protocol.Object, line int, version protocol.Version) (t Transcript, err error) {
	if t.Init, err = protocol.ReadInit(o, version); err != nil {
		return t, err
	}
	if properties := o.Get("expected_properties").Items(); len(properties) > 0 {
		t.Meta.Property = properties[0].Text() // so that a case for a weakness of v0.2 fails on replay too
	}
	messages, ok := o.Get("messages").AsList()
	if !ok {
		return t, errors.New("a case's messages must be a list")
	}
	for i, v := range messages {
		m, err := readMessage(v)
		if err != nil {
			return t, fmt.Errorf("messages[%d]: %w", i, err)
		}
		t.Steps = append(t.Steps, Step{Message: m, Line: line})
	}
	return t, nil
}

func readMessage(v protocol.Value) (protocol.Message, error) {
	m, ok := v.AsObject()
	switch {
	case !ok:
		return nil, errors.New("the message is not a JSON object")
	case m.Type() == protocol.TypeInit:
		return nil, errors.New("an Init is no message: give it a line of its own")
	}
	return m, nil
}

func (s *Step) readRecord(o protocol.Object) (err error) {
	if s.Message, err = readMessage(o.Get("message")); err != nil {
		return err
	}
	if s.Reply, err = readReply(o, "reply"); err != nil {
		return err
	}
	if s.Twin, err = readReply(o, "twin_reply"); err != nil {
		return err
	}
	if s.Reference, err = readReply(o, "reference_reply"); err != nil {
		return err
	}
	s.Fault, s.ReferenceFault = readFault(o.Get("fault")), readFault(o.Get("reference_fault"))
	if err := s.readDelivery(o); err != nil {
		return err
	}
	if key := misnamedReply(o); key != "" && s.Reply == nil {
		return fmt.Errorf(`the record has %q and no "reply", so what it recorded would go unjudged: name it "reply"`, key)
	}
	if o.Get("client").Absent() && o.Get("call").Absent() && o.Get("return").Absent() {
		return nil
	}
	s.Call, err = readCall(o, s.Reply != nil)
	if err == nil {
		s.Stops, err = readStops(o.Get("stops"), s.Call)
	}
	return err
}

// misnamedReply returns a key of the record that seems to hold its reply, or "".
func misnamedReply(record protocol.Object) string {
	for _, f := range record {
		if f.Key == "message" || f.Key == "twin_reply" || f.Key == "reference_reply" || f.Value.Absent() {
			continue
		}
		named := slices.Contains([]string{"reply", "replies", "response", "answer", "result", "output", "ok"}, strings.ToLower(f.Key))
		if named || !f.Value.Get("ok").Absent() {
			return f.Key
		}
	}
	return ""
}

func readReply(record protocol.Object, key string) (*protocol.Reply, error) {
	if record.Get(key).Absent() {
		return nil, nil
	}
	o, _ := record.Get(key).AsObject()
	reply, err := protocol.ReadReply(o)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", key, err)
	}
	return &reply, nil
}

func readFault(fault protocol.Value) *protocol.Fault {
	if fault.Absent() {
		return nil
	}
	kind := protocol.FaultKind(fault.Get("kind").TextOr(string(protocol.Crash)))
	return &protocol.Fault{Kind: kind, Detail: fault.Get("detail").Text(), Log: fault.Get("log").Text()}
}

func readCall(o protocol.Object, answered bool) (*Call, error) {
	client, hasClient := o.Get("client").AsInt()
	start, hasStart := o.Get("call").AsInt()
	end, hasEnd := o.Get("return").AsInt()
	switch {
	case !hasClient || !hasStart || !hasEnd && !o.Get("return").Absent():
		return nil, errors.New("a concurrent record needs client and call, and these and return are integers")
	case hasEnd != answered:
		return nil, errors.New("a concurrent record has both reply and return, or neither")
	case hasEnd && end < start:
		return nil, fmt.Errorf("return %d is before call %d", end, start)
	}
	call := &Call{Client: int(client), Start: start, Return: end}
	call.Restart, _ = o.Get("restart").AsBool()
	if over := o.Get("over"); !over.Absent() {
		if call.Return, call.Over = over.AsInt(); !call.Over || answered || call.Return < start {
			return nil, errors.New("over is an integer, not before call, in a record without a reply")
		}
	}
	return call, nil
}
