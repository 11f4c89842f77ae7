// Package textfile reads files as people save them, and writes files whole or not at all.
package textfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxSize bounds a file that is read whole, and one value of a file that is streamed.
const MaxSize = 64 << 20

// UTF8 returns r's text as UTF-8 without a byte-order mark. It takes UTF-16 too:
// our files start with ASCII, so a zero among the first two bytes gives it away.
func UTF8(r io.Reader) io.Reader {
	buffered := bufio.NewReaderSize(r, 64<<10)
	start, _ := buffered.Peek(2) // an error comes back on the next read
	var fallback transform.Transformer = transform.Nop
	switch bytes.IndexByte(start, 0) {
	case 0:
		fallback = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewDecoder()
	case 1:
		fallback = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewDecoder()
	}
	return transform.NewReader(buffered, unicode.BOMOverride(fallback))
}

// Read returns a file's text as UTF-8.
func Read(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	text, err := ReadAll(UTF8(f))
	if errors.Is(err, errTooLarge) {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return text, err
}

var errTooLarge = fmt.Errorf("larger than the limit of %d MiB", MaxSize>>20)

// ReadAll reads r to its end, unless it holds more than [MaxSize].
func ReadAll(r io.Reader) ([]byte, error) {
	text, err := io.ReadAll(io.LimitReader(r, MaxSize+1))
	if err == nil && len(text) > MaxSize {
		return nil, errTooLarge
	}
	return text, err
}
