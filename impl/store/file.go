package store

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// lockWait lets a process that was just killed release the file.
const lockWait = 300 * time.Millisecond

// createIfMissing builds the store under another name, so that a crash never leaves half of one at path.
func createIfMissing(path string, start logStart) error {
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".new-*")
	if err != nil {
		return fmt.Errorf("cannot create a file in %s: %w", filepath.Dir(path), cmp.Or(errors.Unwrap(err), err))
	}
	defer os.Remove(draft.Name())
	if err := errors.Join(draft.Close(), writeEmptyStore(draft.Name(), start)); err != nil {
		return err
	}
	// Unlike a rename, a link cannot replace a store that another process has just made.
	if err := os.Link(draft.Name(), path); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return syncDirectory(filepath.Dir(path))
}

func writeEmptyStore(path string, start logStart) error {
	db, err := bolt.Open(path, 0o600, nil)
	if err != nil {
		return err
	}
	err = db.Update(func(tx *bolt.Tx) error {
		if err := writeHeader(tx, start.format); err != nil {
			return err
		}
		return writeLog(tx, true, start.text)
	})
	return errors.Join(err, db.Close())
}

func syncDirectory(path string) error {
	if runtime.GOOS == "windows" {
		return nil // which cannot sync a directory
	}
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

// openFile replays the whole file read-only before it opens it for writing,
// since merely opening a bad file for writing can change it.
func openFile(path string, replay func([]byte) error) (*file, error) {
	replayed, err := replayFile(path, replay)
	if err != nil {
		return nil, explain(err)
	}
	f := new(file)
	f.db, err = bolt.Open(path, 0o600, &bolt.Options{Timeout: lockWait, NoStatistics: true, OpenFile: f.openRaw})
	if err != nil {
		return nil, explain(err)
	}
	err = f.db.View(func(tx *bolt.Tx) error {
		if tx.ID() != replayed {
			return ErrLocked // somebody wrote between the two opens
		}
		return nil
	})
	if err != nil {
		return nil, errors.Join(err, f.db.Close())
	}
	return f, nil
}

// replayFile returns the id of the file's last transaction.
func replayFile(path string, replay func([]byte) error) (id int, err error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return 0, err
	case !info.Mode().IsRegular():
		return 0, errors.New("it is not a regular file")
	case info.Size() == 0:
		return 0, errors.New("the file is empty; remove it to start a new store")
	}
	db, err := bolt.Open(path, 0, &bolt.Options{ReadOnly: true, Timeout: lockWait})
	if err != nil {
		return 0, err
	}
	defer db.Close()
	err = recovering(func() error {
		return db.View(func(tx *bolt.Tx) error {
			id = tx.ID()
			return verify(tx, replay)
		})
	})
	return id, err
}

// verify runs each check only once those before it have made it safe.
func verify(tx *bolt.Tx, replay func([]byte) error) error {
	if err := checkPages(tx.DB().Path(), tx.DB().Info().PageSize); err != nil {
		return err
	}
	if err := checkHeader(tx); err != nil {
		return err
	}
	var first error
	for err := range tx.Check() {
		first = cmp.Or(first, err)
	}
	if first != nil {
		return first
	}
	return readLog(tx, replay)
}

// explain takes whatever the system or a lock does not account for as damage.
func explain(err error) error {
	var system *fs.PathError
	switch {
	case errors.Is(err, bolterrors.ErrTimeout):
		return ErrLocked
	case errors.Is(err, ErrNewer):
		return err
	case errors.As(err, &system):
		return system.Err
	case errors.As(err, new(syscall.Errno)), strings.HasPrefix(err.Error(), "madvise: "): // bbolt keeps only the text of that one
		return fmt.Errorf("the system cannot lock the file or map it into memory: %w", err)
	}
	return fmt.Errorf("%w: %w", ErrDamaged, err)
}

// recovering turns a panic, or a fault in bbolt's memory map, into an error.
func recovering(f func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("bad page: %v", cause)
		}
	}()
	return f()
}
