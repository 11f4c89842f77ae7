package store

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"strconv"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// The formats that docs/engine.md describes. They have one layout, but a release that knows
// no dialects must refuse a log that it would replay under other rules.
const (
	presetFormat  = 1
	dialectFormat = 2
)

// tailBytes keeps the header bucket small enough for bbolt to store it in its root
// page. A commit that only extends the tail then writes no page of the log's tree.
const tailBytes = 900

var (
	headerBucket = []byte("dealverify")
	formatKey    = []byte("format")
	tailKey      = []byte("tail")
	logBucket    = []byte("log")
	castagnoli   = crc32.MakeTable(crc32.Castagnoli)
)

// writeHeader leaves a header that has the format alone.
func writeHeader(tx *bolt.Tx, format int) error {
	header, err := tx.CreateBucketIfNotExists(headerBucket)
	text := []byte(strconv.Itoa(format))
	if err != nil || bytes.Equal(header.Get(formatKey), text) {
		return err
	}
	return header.Put(formatKey, text)
}

func checkHeader(tx *bolt.Tx) error {
	header := tx.Bucket(headerBucket)
	if header == nil {
		return errors.New("it is a bbolt file without a dealverify bucket")
	}
	stored, err := strconv.Atoi(string(header.Get(formatKey)))
	switch {
	case err != nil || stored < 1:
		return errors.New("it has no readable format version")
	case stored > dialectFormat:
		return fmt.Errorf("%w: its format is %d, and this one reads up to format %d", ErrNewer, stored, dialectFormat)
	}
	return nil
}

// writeLog appends the messages; with reset, to an emptied log. They collect in
// the tail, which becomes the log's next record whenever it outgrows tailBytes.
func writeLog(tx *bolt.Tx, reset bool, messages ...[]byte) error {
	header, lines := tx.Bucket(headerBucket), make([]byte, 0, 2*tailBytes)
	if !reset {
		lines = append(lines, header.Get(tailKey)[crc32.Size:]...)
	} else if err := tx.DeleteBucket(logBucket); err != nil && !errors.Is(err, bolterrors.ErrBucketNotFound) {
		return err
	}
	log, err := tx.CreateBucketIfNotExists(logBucket)
	if err != nil {
		return err
	}
	log.FillPercent = 1 // keys only ever rise
	for _, message := range messages {
		if lines = append(append(lines, message...), '\n'); len(lines) <= tailBytes {
			continue
		}
		number, err := log.NextSequence()
		if err != nil {
			return err
		}
		if err := log.Put(recordKey(number), seal(number, lines)); err != nil {
			return err
		}
		lines = lines[:0]
	}
	return header.Put(tailKey, seal(log.Sequence()+1, lines))
}

// readLog passes each message to replay, and proves that none is altered or missing.
func readLog(tx *bolt.Tx, replay func([]byte) error) error {
	log := tx.Bucket(logBucket)
	if log == nil {
		return errors.New("it has no log")
	}
	last := log.Sequence()
	for number := uint64(1); number <= last; number++ {
		if err := readRecord(number, log.Get(recordKey(number)), replay); err != nil {
			return err
		}
	}
	return readRecord(last+1, tx.Bucket(headerBucket).Get(tailKey), replay)
}

func readRecord(number uint64, record []byte, replay func([]byte) error) error {
	if len(record) < crc32.Size {
		return fmt.Errorf("record %d is missing", number)
	}
	lines := record[crc32.Size:]
	if binary.BigEndian.Uint32(record) != checksum(number, lines) {
		return fmt.Errorf("record %d fails its checksum", number)
	}
	if number == 1 && len(lines) == 0 {
		return errors.New("the log is empty")
	}
	for line := range bytes.Lines(lines) {
		if err := replay(line); err != nil {
			return fmt.Errorf("record %d: %w", number, err)
		}
	}
	return nil
}

func recordKey(number uint64) []byte { return binary.BigEndian.AppendUint64(nil, number) }

// seal makes a record. Its checksum covers its number, so it fits nowhere else in the log.
func seal(number uint64, lines []byte) []byte {
	record := make([]byte, 0, crc32.Size+len(lines))
	return append(binary.BigEndian.AppendUint32(record, checksum(number, lines)), lines...)
}

func checksum(number uint64, lines []byte) uint32 {
	return crc32.Update(crc32.Checksum(recordKey(number), castagnoli), castagnoli, lines)
}
