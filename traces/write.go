package traces

import (
	"bufio"
	"bytes"
	"io"
	"slices"

	"github.com/dealverify/dealverify/internal/textfile"
	"github.com/dealverify/dealverify/protocol"
)

// Write writes transcripts as JSON Lines.
func Write(w io.Writer, transcripts ...Transcript) error {
	out := bufio.NewWriter(w) // keeps the first error for Flush
	line := func(o protocol.Object) { _, _ = out.Write(append(o.AppendJSON(out.AvailableBuffer()), '\n')) }
	for _, t := range transcripts {
		line(append(t.Init.Object(), t.Profile.Object()...).With("meta", t.meta().Value()))
		for _, step := range t.Steps {
			line(step.object())
		}
	}
	return out.Flush()
}

// Save writes transcripts to a file, atomically, and creates its folder.
func Save(path string, transcripts ...Transcript) error {
	var text bytes.Buffer
	if err := Write(&text, transcripts...); err != nil {
		return err
	}
	return textfile.Write(path, text.Bytes())
}

func (t Transcript) meta() protocol.Object {
	m, format := t.Meta, int64(presetFormat)
	switch {
	case t.Scheduled():
		format = scheduleFormat
	case t.Profile.Shared, slices.ContainsFunc(t.Steps, func(s Step) bool { return s.Unknown() && s.Call == nil }):
		format = serviceFormat
	case t.HasReference():
		format = referenceFormat
	case t.Init.Dialect != nil:
		format = dialectFormat
	}
	o := protocol.Object{{Key: "format", Value: protocol.Int(format)}}
	o = withNumber(o, "seed", m.Seed)
	if t.Profile.Shared {
		o = o.With("shared", protocol.Bool(true))
	}
	o = withNumber(o, "extra_steps", t.Profile.ExtraSteps)
	return withTexts(o, "rule", m.Rule, "property", m.Property, "target", m.Target)
}

// withTexts adds the keys and texts, which alternate, leaving out the empty ones.
func withTexts(o protocol.Object, pairs ...string) protocol.Object {
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			o = o.With(pairs[i], protocol.String(pairs[i+1]))
		}
	}
	return o
}

func (s Step) object() protocol.Object {
	o := protocol.Object{{Key: "message", Value: s.Message.Value()}}
	if s.Reply != nil {
		o = o.With("reply", s.Reply.Object().Value())
	}
	if s.Twin != nil {
		o = o.With("twin_reply", s.Twin.Object().Value())
	}
	if s.Fault != nil {
		o = o.With("fault", faultValue(s.Fault))
	}
	if s.Reference != nil {
		o = o.With("reference_reply", s.Reference.Object().Value())
	}
	if s.ReferenceFault != nil {
		o = o.With("reference_fault", faultValue(s.ReferenceFault))
	}
	if s.Delivery != nil {
		o = withDelivery(o, s.Delivery)
	}
	if s.Call != nil {
		o = o.With("client", protocol.Int(int64(s.Call.Client))).With("call", protocol.Int(s.Call.Start))
		if s.Reply != nil {
			o = o.With("return", protocol.Int(s.Call.Return))
		} else if s.Call.Over {
			o = o.With("over", protocol.Int(s.Call.Return))
		}
		if len(s.Stops) > 0 {
			o = o.With("stops", stopsValue(s.Stops))
		}
		if s.Call.Restart {
			o = o.With("restart", protocol.Bool(true))
		}
	}
	return o
}

func faultValue(f *protocol.Fault) protocol.Value {
	return withTexts(nil, "kind", string(f.Kind), "detail", f.Detail, "log", f.Log).Value()
}
