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

const maxOutputSize = 1 << 30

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
	return text, named(path, err)
}

// ReadOutput returns, byte for byte, a file that this program wrote, which may be larger than one that people write.
func ReadOutput(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if info, err := f.Stat(); err == nil && info.Size() > maxOutputSize {
		return nil, named(path, tooLarge(maxOutputSize))
	}
	data, err := io.ReadAll(Finite(f))
	return data, named(path, err)
}

// Finite reads a plain file of any size. A device or a pipe may never end, so it fails past [MaxSize].
func Finite(f *os.File) io.Reader {
	limit := int64(MaxSize)
	if info, err := f.Stat(); err == nil {
		limit = max(limit, info.Size())
	}
	return &bounded{r: f, limit: limit}
}

// ReadAll reads r to its end, unless it holds more than [MaxSize].
func ReadAll(r io.Reader) ([]byte, error) { return io.ReadAll(&bounded{r: r, limit: MaxSize}) }

type bounded struct {
	r           io.Reader
	limit, read int64
}

func (b *bounded) Read(p []byte) (int, error) {
	n, err := b.r.Read(p)
	if b.read += int64(n); b.read > b.limit {
		return 0, tooLarge(b.limit)
	}
	return n, err
}

// tooLarge is the limit, in bytes, that a file is over.
type tooLarge int64

func (limit tooLarge) Error() string {
	return fmt.Sprintf("larger than the limit of %d MiB", limit>>20)
}

// named adds the path to an error that lacks it.
func named(path string, err error) error {
	if errors.As(err, new(tooLarge)) {
		return fmt.Errorf("%s: %w", path, err)
	}
	return err
}
