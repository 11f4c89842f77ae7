package traces

import (
	"bufio"
	"compress/gzip"
	"errors"
	"io"
	"path/filepath"
	"strings"

	"github.com/dealverify/dealverify/internal/textfile"
)

// asJSON returns a trace's text as JSON in UTF-8.
func asJSON(name string, r io.Reader) (io.Reader, error) {
	r = textfile.UTF8(unzip(r))
	if extension := strings.ToLower(filepath.Ext(name)); extension != ".yaml" && extension != ".yml" {
		return r, nil
	}
	text, err := textfile.ReadAll(r)
	if err != nil {
		return nil, err
	}
	v, err := textfile.Parse(text)
	return strings.NewReader(v.String()), err
}

// unzip decompresses r if it is gzipped.
func unzip(r io.Reader) io.Reader {
	buffered := bufio.NewReader(r)
	if magic, _ := buffered.Peek(2); string(magic) != "\x1f\x8b" { // an error comes back on the next read
		return buffered
	}
	text, err := gzip.NewReader(buffered)
	return &gzipped{text, err}
}

// gzipped keeps a damaged archive from being taken for a file that ends early.
type gzipped struct {
	text io.Reader
	err  error
}

func (g *gzipped) Read(p []byte) (n int, err error) {
	if g.err == nil {
		n, g.err = g.text.Read(p)
	}
	if g.err == nil || errors.Is(g.err, io.EOF) {
		return n, g.err
	}
	return n, errors.New("the gzip data is damaged: " + g.err.Error())
}
