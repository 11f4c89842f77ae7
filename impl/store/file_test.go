package store

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/dealverify/dealverify/protocol"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	bolt "go.etcd.io/bbolt"
)

const sampleDeals = 30 // enough for a branch page

func sample(t *testing.T) (path string, data []byte) {
	t.Helper()
	path = newPath(t)
	s := open(t, path, Options{})
	for i := range sampleDeals {
		send(t, s, offer(fmt.Sprint("deal-", i)))
	}
	require.NoError(t, s.Close())
	return path, contents(t, path)
}

// edited returns a file after a transaction; nil starts from an empty bbolt file.
func edited(t *testing.T, data []byte, edit func(*bolt.Tx) error) []byte {
	t.Helper()
	path := newPath(t)
	require.NoError(t, os.WriteFile(path, data, 0o600))
	// bbolt writes to a file without a freelist as soon as it opens it for writing.
	db, err := bolt.Open(path, 0o600, &bolt.Options{NoFreelistSync: data == nil})
	require.NoError(t, err)
	require.NoError(t, errors.Join(db.Update(edit), db.Close()))
	return contents(t, path)
}

func flipped(data []byte, at int, bits byte) []byte {
	data = slices.Clone(data)
	data[at] ^= bits
	return data
}

func TestABadFileIsExplainedAndLeftUntouched(t *testing.T) {
	path, good := sample(t)
	page := os.Getpagesize()
	edit := func(f func(*bolt.Tx) error) []byte { return edited(t, good, f) }
	withFormat := func(version string) []byte {
		return edit(func(tx *bolt.Tx) error { return tx.Bucket(headerBucket).Put(formatKey, []byte(version)) })
	}
	withoutRecord := func(number uint64) []byte {
		return edit(func(tx *bolt.Tx) error { return tx.Bucket(logBucket).Delete(recordKey(number)) })
	}
	logging := func(reset bool, message string) []byte {
		return edit(func(tx *bolt.Tx) error { return writeLog(tx, reset, []byte(message)) })
	}
	for _, c := range []struct {
		data  []byte
		kind  error
		cause string
	}{
		{[]byte{}, ErrDamaged, "the file is empty"},
		{[]byte("notes"), ErrDamaged, "invalid database"},
		{bytes.Repeat([]byte("garbage!"), page), ErrDamaged, "invalid database"},
		{good[:page+100], ErrDamaged, "too small"},
		{good[:3*page], ErrDamaged, "truncated"},
		{flipped(good, 40, 1), ErrDamaged, "meta page 0"},
		{flipped(good, page+40, 1), ErrDamaged, "meta page 1"},
		{bytes.ReplaceAll(good, []byte(`"deal-7"`), []byte(`"deal-x"`)), ErrDamaged, "fails its checksum"},
		{edited(t, nil, func(*bolt.Tx) error { return nil }), ErrDamaged, "without a dealverify bucket"},
		{edit(func(tx *bolt.Tx) error { return tx.DeleteBucket(logBucket) }), ErrDamaged, "no log"},
		{withoutRecord(3), ErrDamaged, "record 3 is missing"},
		{edit(func(tx *bolt.Tx) error { return tx.Bucket(logBucket).SetSequence(2) }), ErrDamaged, "record 3 fails its checksum"},
		{edit(func(tx *bolt.Tx) error { return tx.Bucket(headerBucket).Delete(tailKey) }), ErrDamaged, "is missing"},
		{edit(func(tx *bolt.Tx) error { return writeLog(tx, true) }), ErrDamaged, "the log is empty"},
		{logging(false, `{"type":"Accept"}`), ErrDamaged, "no longer has an effect"},
		{logging(true, `{"type":"Tick"}`), ErrDamaged, "does not start with an Init"},
		{withFormat("one"), ErrDamaged, "no readable format version"},
		{withFormat("3"), ErrNewer, "its format is 3"},
	} {
		require.NoError(t, os.WriteFile(path, c.data, 0o600))
		_, err := Open(path, Options{AllowReset: true})
		assert.ErrorIs(t, err, c.kind, c.cause)
		assert.ErrorContains(t, err, c.cause)
		assert.ErrorContains(t, err, path)
		assert.True(t, bytes.Equal(c.data, contents(t, path)), "%s: the file changed", c.cause)
	}
}

// Offsets, counts and page numbers lie at the start of each page.
func TestAFlippedByteIsRefusedOrHarmless(t *testing.T) {
	path, good := sample(t)
	random, page, refused := rand.New(rand.NewPCG(1, 2)), os.Getpagesize(), 0
	for range 600 {
		at := random.IntN(len(good)/page)*page + random.IntN(16<<random.IntN(5))
		data := flipped(good, at, 1<<random.IntN(8))
		require.NoError(t, os.WriteFile(path, data, 0o600))
		s, err := Open(path, Options{})
		if err != nil {
			refused++
			require.True(t, errors.Is(err, ErrDamaged) || errors.Is(err, ErrNewer), "byte %d: %v", at, err)
			require.True(t, bytes.Equal(data, contents(t, path)), "byte %d: the file changed", at)
			continue
		}
		s.file.db.NoSync = true
		closed := send(t, s, protocol.Tick(5)).Events
		require.Len(t, closed, sampleDeals, "byte %d", at)
		require.NoError(t, s.Close())
	}
	assert.Positive(t, refused)
}

func TestALockedStoreIsLeftUntouched(t *testing.T) {
	path, before := sample(t)
	open(t, path, Options{})
	_, err := Open(path, Options{})
	assert.ErrorIs(t, err, ErrLocked)
	assert.Equal(t, before, contents(t, path))
}

func TestAnErrorOfTheSystemIsNoDamage(t *testing.T) {
	// As bbolt returns them from flock, mmap, mlock and madvise.
	for _, cause := range []error{syscall.ENOLCK, syscall.ENOMEM, fmt.Errorf("mlock error: %w", syscall.EPERM), errors.New("madvise: invalid argument")} {
		err := explain(cause)
		assert.ErrorIs(t, err, cause)
		assert.NotErrorIs(t, err, ErrDamaged)
		assert.ErrorContains(t, err, "cannot lock the file or map it")
	}
}

func TestAPathThatCannotBeAStore(t *testing.T) {
	dir := t.TempDir()
	_, err := Open(dir, Options{})
	assert.ErrorContains(t, err, "not a regular file")
	_, err = Open(filepath.Join(dir, "missing", "deals.db"), Options{})
	assert.ErrorIs(t, err, fs.ErrNotExist)
}

const victimStore = "DEALVERIFY_TEST_VICTIM_STORE"

func TestMain(m *testing.M) {
	if path := os.Getenv(victimStore); path != "" {
		fmt.Fprintln(os.Stderr, tickUntilKilled(path))
		os.Exit(1)
	}
	m.Run()
}

// tickUntilKilled prints the clock after each step that the store has acknowledged.
func tickUntilKilled(path string) error {
	fmt.Println(0)
	s, err := Open(path, Options{})
	for now := int64(0); err == nil; {
		if now = nextClock(now); now == 0 {
			err = s.Reset(protocol.Init{})
		} else {
			_, err = s.Handle(protocol.Tick(1))
		}
		if err == nil {
			fmt.Println(now)
		}
	}
	return err
}

func nextClock(now int64) int64 { return (now + 1) % 4 }

func TestAKillLeavesAStoreWithAllThatWasAcknowledged(t *testing.T) {
	for round := range 40 {
		path := newPath(t)
		victim := exec.Command(os.Args[0])
		victim.Env, victim.Stderr = append(os.Environ(), victimStore+"="+path), os.Stderr
		out, err := victim.StdoutPipe()
		require.NoError(t, err)
		require.NoError(t, victim.Start())
		lines := bufio.NewScanner(out)
		require.True(t, lines.Scan())
		time.Sleep(time.Duration(round*round) * 10 * time.Microsecond) // early rounds land in the creation
		require.NoError(t, victim.Process.Kill())
		var acknowledged int64
		for lines.Scan() {
			acknowledged, err = strconv.ParseInt(lines.Text(), 10, 64)
			require.NoError(t, err)
		}
		require.Error(t, victim.Wait())
		now := send(t, open(t, path, Options{}), protocol.Query("")).View.Now
		assert.Contains(t, []int64{acknowledged, nextClock(acknowledged)}, now)
	}
}
