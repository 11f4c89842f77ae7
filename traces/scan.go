package traces

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/dealverify/dealverify/internal/textfile"
	"github.com/dealverify/dealverify/protocol"
)

// ErrTorn says that a file ends in the middle of its last line, as after a crash.
var ErrTorn = errors.New("the last line is cut off")

var errTooLong = fmt.Errorf("longer than the limit of %d MiB", textfile.MaxSize>>20)

// scanner yields a file's objects: one a line, pretty-printed, or in one array.
type scanner struct {
	decoder *jsontext.Decoder
	input   *window
	started bool
	inArray bool
}

func newScanner(r io.Reader) *scanner {
	input := &window{source: r, line: 1}
	return &scanner{decoder: jsontext.NewDecoder(input), input: input}
}

// next returns the next object and the line on which it starts. At the end, the error is io.EOF.
func (s *scanner) next() (protocol.Object, int, error) {
	if !s.started {
		s.started, s.inArray = true, s.decoder.PeekKind() == '['
		if s.inArray {
			_, _ = s.decoder.ReadToken() // just peeked
		}
	}
	if s.inArray && s.decoder.PeekKind() == ']' {
		_, _ = s.decoder.ReadToken() // just peeked
		s.input.advance(s.decoder.InputOffset())
		if _, err := s.decoder.ReadValue(); !errors.Is(err, io.EOF) {
			return nil, s.input.nextLine(), errors.New("more text after the array: use one array, or one object a line")
		}
		return nil, 0, io.EOF
	}
	s.input.advance(s.decoder.InputOffset())
	raw, err := s.decoder.ReadValue()
	line := s.input.nextLine()
	if len(raw) > textfile.MaxSize { // the window reads ahead, so it stops only a longer one
		return nil, line, errTooLong
	} else if err != nil {
		return nil, line, s.explain(err, line)
	}
	o, err := parseLine(raw)
	return o, line, err
}

func (s *scanner) explain(err error, line int) error {
	var syntax *jsontext.SyntacticError
	switch {
	case errors.Is(err, errTooLong):
		return errTooLong
	case errors.As(err, &syntax) && strings.Count(string(syntax.JSONPointer), "/") > protocol.MaxDepth:
		return fmt.Errorf("JSON nested more than %d levels deep", protocol.MaxDepth)
	case errors.Is(err, io.ErrUnexpectedEOF) && !bytes.HasSuffix(s.input.text, []byte("\n")):
		return ErrTorn
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("invalid JSON: what opens here is never closed")
	case !errors.As(err, &syntax):
		return err
	case errors.Is(err, jsontext.ErrDuplicateName):
		return fmt.Errorf("duplicate key %q", syntax.JSONPointer.LastToken())
	}
	text, skipped := s.input.text, s.input.offset
	if s.input.advance(syntax.ByteOffset); s.input.line > line {
		err = fmt.Errorf("invalid JSON, which breaks on line %d: %w", s.input.line, syntax.Err)
	} else {
		err = fmt.Errorf("invalid JSON: %w", syntax.Err)
	}
	restOfLine, _, _ := bytes.Cut(s.input.text, []byte("\n"))
	return textfile.WithHint(err, text[:int(s.input.offset-skipped)+len(restOfLine)], line)
}

// window keeps the text that has been read but not yet consumed, to count lines and bound a value's size.
type window struct {
	source io.Reader
	text   []byte
	offset int64 // of text[0] in the file
	line   int   // of text[0]
}

func (w *window) Read(p []byte) (int, error) {
	if len(w.text) > textfile.MaxSize {
		return 0, errTooLong
	}
	// A full buffer keeps the decoder from rescanning a long value after every short read.
	n, err := io.ReadFull(w.source, p)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = nil
	}
	w.text = append(w.text, p[:n]...)
	return n, err
}

func (w *window) advance(offset int64) {
	n := min(max(offset-w.offset, 0), int64(len(w.text)))
	w.line += bytes.Count(w.text[:n], []byte("\n"))
	w.text, w.offset = w.text[n:], w.offset+n
}

// nextLine skips to the start of the next value, and returns its line.
func (w *window) nextLine() int {
	if rest := bytes.TrimLeft(w.text, " \t\r\n,"); len(rest) > 0 {
		w.advance(w.offset + int64(len(w.text)-len(rest)))
	}
	return w.line
}
