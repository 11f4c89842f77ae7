package stream

import (
	"bytes"
	"compress/gzip"
	"iter"

	"github.com/dealverify/dealverify/protocol"
	"github.com/dealverify/dealverify/traces"
)

// archive keeps the parts of a transcript compressed, at a few bytes a message.
type archive struct {
	parts  []packed
	writer *gzip.Writer
}

type packed struct {
	trace []byte
	lines []int // which a trace file does not record
}

// anyWorld heads each part. Only the steps are read back.
var anyWorld = protocol.Init{Version: protocol.V03}

func (a *archive) add(steps []traces.Step) error {
	var text bytes.Buffer
	if a.writer == nil {
		a.writer, _ = gzip.NewWriterLevel(nil, gzip.BestSpeed) // the level is valid
	}
	a.writer.Reset(&text)
	if err := traces.Write(a.writer, traces.Transcript{Init: anyWorld, Steps: steps}); err != nil {
		return err
	}
	if err := a.writer.Close(); err != nil {
		return err
	}
	lines := make([]int, len(steps))
	for i := range steps {
		lines[i] = steps[i].Line
	}
	a.parts = append(a.parts, packed{bytes.Clone(text.Bytes()), lines})
	return nil
}

// all yields the parts in order.
func (a *archive) all() iter.Seq2[[]traces.Step, error] {
	return func(yield func([]traces.Step, error) bool) {
		for _, part := range a.parts {
			for t, err := range traces.Read("a part of the transcript", bytes.NewReader(part.trace), "") {
				for i := range t.Steps {
					t.Steps[i].Line = part.lines[i]
				}
				if !yield(t.Steps, err) || err != nil {
					return
				}
			}
		}
	}
}

// first returns the first n steps, as far as keep lets them through.
func (a *archive) first(n int, keep func(traces.Step) (traces.Step, bool)) (kept []traces.Step, err error) {
	for steps, err := range a.all() {
		if err != nil {
			return nil, err
		}
		for _, step := range steps[:min(n, len(steps))] {
			if step, ok := keep(step); ok {
				kept = append(kept, step)
			}
		}
		if n -= len(steps); n <= 0 {
			break
		}
	}
	return kept, nil
}

func everyStep(step traces.Step) (traces.Step, bool) { return step, true }
