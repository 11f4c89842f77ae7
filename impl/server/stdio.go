package server

import (
	"bufio"
	"context"
	"errors"
	"io"

	"github.com/dealverify/dealverify/protocol"
)

const bufferBytes = 64 << 10

// Stdio answers each line of in with one line of out, until in ends, ctx is
// cancelled or the store fails. A client may wait for each reply or write ahead.
// After a cancellation, a read of in may still be blocked; what it gets is ignored.
func Stdio(ctx context.Context, config Config, in io.Reader, out io.Writer) error {
	s, err := newService(config)
	if err != nil {
		return err
	}
	done := make(chan error, 1)
	go func() { done <- s.serveLines(ctx, in, out) }()
	select {
	case err = <-done:
	case <-ctx.Done():
	}
	return errors.Join(err, s.world.Close())
}

func (s *service) serveLines(ctx context.Context, in io.Reader, out io.Writer) (err error) {
	replies := bufio.NewWriterSize(out, bufferBytes)
	defer func() {
		if flushErr := replies.Flush(); err == nil {
			err = flushErr
		}
	}()
	lines := bufio.NewReaderSize(flushBeforeRead{in, replies}, bufferBytes)
	for {
		var reply protocol.Object
		line, err := readLine(lines)
		switch {
		case errors.Is(err, io.EOF) || ctx.Err() != nil:
			return nil
		case errors.Is(err, errTooLong):
			reply, err = malformed(err.Error()), nil
		case err == nil:
			reply, err = s.answer(line)
		}
		if err == nil {
			_, err = replies.Write(append(reply.AppendJSON(replies.AvailableBuffer()), '\n'))
		}
		if err == nil && s.durable {
			err = replies.Flush() // or it could sit out a commit for every line that is waiting
		}
		if err != nil {
			return err
		}
	}
}

// flushBeforeRead sends the replies so far before anything that could wait for the client.
type flushBeforeRead struct {
	in      io.Reader
	replies *bufio.Writer
}

func (f flushBeforeRead) Read(p []byte) (int, error) {
	if err := f.replies.Flush(); err != nil {
		return 0, err
	}
	return f.in.Read(p)
}

// readLine returns the next line, which is valid until the next call and may lack
// its newline. It skips a line that is too long, which bufio.Scanner cannot do.
func readLine(r *bufio.Reader) ([]byte, error) {
	var start []byte
	line, err := r.ReadSlice('\n')
	for ; errors.Is(err, bufio.ErrBufferFull); line, err = r.ReadSlice('\n') {
		if len(start) <= maxMessageBytes {
			start = append(start, line...)
		}
	}
	if start != nil {
		line = append(start, line...)
	}
	switch {
	case err == nil:
		line = line[:len(line)-1]
	case !errors.Is(err, io.EOF) || len(line) == 0:
		return nil, err
	}
	if len(line) > maxMessageBytes {
		return nil, errTooLong
	}
	return line, nil
}
