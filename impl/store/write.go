package store

import (
	"os"

	bolt "go.etcd.io/bbolt"
)

// maxReserve bounds how far the file is filled ahead of its last page in use.
const maxReserve = 1 << 20

// file is a store that is open for writing, by one commit at a time.
type file struct {
	db       *bolt.DB
	raw      *os.File // db's own, which it closes
	reserved int64    // the end of the space that reserve has filled
}

func (f *file) openRaw(path string, flag int, mode os.FileMode) (_ *os.File, err error) {
	f.raw, err = os.OpenFile(path, flag&^os.O_CREATE, mode)
	return f.raw, err
}

func (f *file) write(b *batch) error {
	return recovering(func() error {
		return f.db.Update(func(tx *bolt.Tx) error {
			f.reserve(tx.Size())
			if b.reset {
				if err := writeHeader(tx, b.format); err != nil {
					return err
				}
			}
			return writeLog(tx, b.reset, b.messages...)
		})
	})
}

// reserve writes zeros past the pages in use. bbolt grows its file sparsely,
// and a sync that must also allocate blocks on the disk takes longer.
func (f *file) reserve(used int64) {
	if used < f.reserved {
		return
	}
	page := make([]byte, os.Getpagesize())
	for f.reserved = used; f.reserved < used+min(used, maxReserve); f.reserved += int64(len(page)) {
		if _, err := f.raw.WriteAt(page, f.reserved); err != nil {
			return // only speed is lost; if the disk is full, the commit says so
		}
	}
}
