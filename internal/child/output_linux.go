package child

import (
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// outputPipe makes a pipe that Go's poller does not watch. The poller is woken by every write,
// even while nobody reads, and that slows a child that flushes each line.
func outputPipe() (ours Output, theirs *os.File, err error) {
	var ends [2]int
	if err := unix.Pipe2(ends[:], unix.O_CLOEXEC); err != nil {
		return nil, nil, os.NewSyscallError("pipe2", err)
	}
	return &unwatched{file: os.NewFile(uintptr(ends[0]), "|0")}, os.NewFile(uintptr(ends[1]), "|1"), nil
}

// unwatched waits for input in short spells, between which it notices a Close or its deadline.
type unwatched struct {
	file     *os.File
	deadline time.Time
}

func (u *unwatched) Close() error { return u.file.Close() }

func (u *unwatched) SetReadDeadline(t time.Time) error {
	u.deadline = t
	return nil
}

func (u *unwatched) Read(b []byte) (int, error) {
	raw, err := u.file.SyscallConn()
	for ready := 0; err == nil; {
		spell := 50 * time.Millisecond
		if !u.deadline.IsZero() {
			spell = max(0, min(spell, time.Until(u.deadline)))
		}
		var pollErr error
		err = raw.Control(func(fd uintptr) {
			ready, pollErr = unix.Ppoll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, new(unix.NsecToTimespec(int64(spell))), nil)
		})
		switch {
		case err != nil, errors.Is(pollErr, unix.EINTR):
		case pollErr != nil:
			err = os.NewSyscallError("ppoll", pollErr)
		case ready > 0:
			return u.file.Read(b)
		case spell == 0:
			err = os.ErrDeadlineExceeded
		}
	}
	return 0, err
}
