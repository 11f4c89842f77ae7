package store

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"strconv"

	bolt "go.etcd.io/bbolt"
)

// format is the version of the layout that docs/engine.md describes.
const format = 1

var (
	headerBucket = []byte("dealverify")
	formatKey    = []byte("format")
	logBucket    = []byte("log")
	castagnoli   = crc32.MakeTable(crc32.Castagnoli)
)

func writeHeader(tx *bolt.Tx) error {
	header, err := tx.CreateBucket(headerBucket)
	if err != nil {
		return err
	}
	return header.Put(formatKey, []byte(strconv.Itoa(format)))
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
	case stored > format:
		return fmt.Errorf("%w: its format is %d, and this one reads format %d", ErrNewer, stored, format)
	}
	return nil
}

// writeLog appends one record for each message; with reset, to an emptied log.
func writeLog(tx *bolt.Tx, reset bool, messages ...[]byte) error {
	if reset && tx.Bucket(logBucket) != nil {
		if err := tx.DeleteBucket(logBucket); err != nil {
			return err
		}
	}
	log, err := tx.CreateBucketIfNotExists(logBucket)
	if err != nil {
		return err
	}
	log.FillPercent = 1 // keys only ever rise
	for _, message := range messages {
		number, err := log.NextSequence()
		if err != nil {
			return err
		}
		key := recordKey(number)
		record := binary.BigEndian.AppendUint32(make([]byte, 0, crc32.Size+len(message)), checksum(key, message))
		if err := log.Put(key, append(record, message...)); err != nil {
			return err
		}
	}
	return nil
}

// readLog passes each message to replay, and proves that none is altered or missing.
func readLog(tx *bolt.Tx, replay func([]byte) error) error {
	log := tx.Bucket(logBucket)
	if log == nil {
		return errors.New("it has no log")
	}
	var count uint64
	err := log.ForEach(func(key, record []byte) error {
		count++
		if string(key) != string(recordKey(count)) {
			return fmt.Errorf("record %d is missing", count)
		}
		if len(record) < crc32.Size || binary.BigEndian.Uint32(record) != checksum(key, record[crc32.Size:]) {
			return fmt.Errorf("record %d fails its checksum", count)
		}
		if err := replay(record[crc32.Size:]); err != nil {
			return fmt.Errorf("record %d: %w", count, err)
		}
		return nil
	})
	if err == nil && (count == 0 || count != log.Sequence()) {
		return fmt.Errorf("the log has %d records out of %d", count, max(1, log.Sequence()))
	}
	return err
}

func recordKey(number uint64) []byte { return binary.BigEndian.AppendUint64(nil, number) }

func checksum(key, message []byte) uint32 {
	return crc32.Update(crc32.Checksum(key, castagnoli), castagnoli, message)
}
