package store

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/dealverify/dealverify/impl"
	"github.com/dealverify/dealverify/protocol"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func terms(version protocol.Version) protocol.Terms {
	return protocol.Terms{
		Version: version, Cash: 10, Expires: 5, Deadline: 3,
		Checklist: []protocol.Item{{ID: "i", Predicate: protocol.ClaimContains, Text: "x"}},
	}
}

func offer(id string) protocol.Message { return protocol.Offer(id, "C1", terms(protocol.V03)) }

func newPath(t testing.TB) string { return filepath.Join(t.TempDir(), "deals.db") }

func open(t testing.TB, path string, options Options) *Store {
	t.Helper()
	s, err := Open(path, options)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, s.Close()) })
	return s
}

func reopen(t *testing.T, s *Store) *Store {
	t.Helper()
	path := s.file.db.Path()
	require.NoError(t, s.Close())
	return open(t, path, Options{})
}

// send returns the last reply.
func send(t testing.TB, s *Store, messages ...protocol.Message) (reply protocol.Reply) {
	t.Helper()
	for _, m := range messages {
		var err error
		reply, err = s.Handle(m)
		require.NoError(t, err)
	}
	return reply
}

func contents(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return data
}

// everyChange has each kind of message that changes a world.
func everyChange(version protocol.Version) []protocol.Message {
	lump, pool := terms(version), terms(version)
	pool.Pool = []string{"C1", "C2"}
	return []protocol.Message{
		protocol.Offer("old", "C1", lump), protocol.Supersede("old", "C1", "paid", lump), protocol.Accept("paid", "A"),
		protocol.Hold("paid", "E", "", 10).With("deceptive_alt", protocol.Bool(true)),
		protocol.Disclose("paid", "A", []string{"x"}, nil), protocol.Verdict("paid", "K", protocol.Pass, 1),
		protocol.Settle("paid", "C1", 10, 1), protocol.Reveal("paid"), protocol.Tick(2),
		protocol.Offer("poor", "C1", lump), protocol.Accept("poor", "A"), protocol.Hold("poor", "E", "", 10), protocol.Query("poor"),
		protocol.Offer("pool", "C1", pool), protocol.Offer("pool", "C2", pool), protocol.Refuse("pool", "A"), protocol.Query("pool"),
		protocol.Offer("changed", "C1", lump), protocol.Settle("changed", "C1", 9, 1), protocol.Query("changed"),
		protocol.Offer("open", "C2", lump), protocol.Accept("open", "A"), protocol.Hold("open", "E", "", 10), protocol.Query(""),
	}
}

func TestARestartAfterEveryMessageChangesNoReply(t *testing.T) {
	for _, version := range protocol.Versions() {
		start := protocol.Init{Version: version, Funds: map[string]int64{"C1": 15}}
		engine, s := impl.New(start), open(t, newPath(t), Options{})
		require.NoError(t, s.Reset(start))
		for _, m := range everyChange(version) {
			s = reopen(t, s)
			assert.Equal(t, engine.Handle(m), send(t, s, m), "%s", m)
		}
	}
}

func TestFormat1StillOpens(t *testing.T) {
	path := newPath(t)
	require.NoError(t, os.WriteFile(path, contents(t, "testdata/format1.db"), 0o600))
	s := open(t, path, Options{})
	assert.Equal(t, &protocol.View{Now: 2, Net: map[string]int64{"A": 10, "C1": -10, "C2": -10}}, send(t, s, protocol.Query("")).View)
	assert.Equal(t, protocol.ClosedProtocolError, send(t, s, protocol.Query("changed")).State)
	assert.EqualValues(t, 10, send(t, s, protocol.Reveal("paid")).Events[0].Unbacked)
	assert.Equal(t, protocol.Adjudicating, send(t, s, protocol.Disclose("open", "A", nil, nil)).State)
	overdraft := send(t, s, protocol.Offer("d", "C1", terms(protocol.V02)), protocol.Accept("d", "A"), protocol.Hold("d", "E", "", 10))
	assert.Equal(t, protocol.CodeInsufficientFunds, overdraft.Error.Code)
}

func TestMessagesThatChangeNothingWriteNothing(t *testing.T) {
	s := open(t, newPath(t), Options{})
	send(t, s, offer("open"), offer("closed"), protocol.Refuse("closed", "A"))
	before := contents(t, s.file.db.Path())
	send(t, s, offer("open"), protocol.Query(""), protocol.Query("open"), protocol.Reveal("closed"),
		protocol.OutOfChannel("C1", ""), protocol.Accept("open", "K"), protocol.Tick(0), nil)
	assert.Equal(t, before, contents(t, reopen(t, s).file.db.Path()))
}

func TestMessagesThatJSONCannotCarryDoNotSpoilTheLog(t *testing.T) {
	s := open(t, newPath(t), Options{})
	twice := append(offer("d"), protocol.Field{Key: "from", Value: protocol.String("C2")})
	assert.Equal(t, protocol.CodeMalformed, send(t, s, twice).Error.Code)
	deep := protocol.Null()
	for range protocol.MaxDepth {
		deep = protocol.List(deep)
	}
	assert.Equal(t, protocol.CodeMalformed, send(t, s, offer("d").With("note", deep)).Error.Code)
	assert.True(t, send(t, s, offer("d").With("note", deep.Items()[0])).OK)
	send(t, s, offer("\xff"), offer("\xfe"))
	assert.Error(t, s.Reset(protocol.Init{Funds: map[string]int64{"\xff": 1, "\xfe": 2}}))
	assert.Equal(t, protocol.Offered, send(t, reopen(t, s), protocol.Query("\xff")).State)
}

func TestReset(t *testing.T) {
	path := newPath(t)
	s := open(t, path, Options{})
	send(t, s, protocol.Tick(1))
	assert.ErrorIs(t, s.Reset(protocol.Init{Version: "v9"}), protocol.ErrUnsupportedVersion)
	assert.ErrorContains(t, s.Reset(protocol.Init{Funds: map[string]int64{"C1": -1}}), "funds")
	require.NoError(t, s.Reset(protocol.Init{}), "a store without deals has nothing to lose")
	send(t, s, offer("d"), protocol.Refuse("d", "A"))
	s = reopen(t, s)
	assert.ErrorIs(t, s.Reset(protocol.Init{}), ErrResetRefused)
	assert.Equal(t, protocol.ClosedRefused, send(t, s, protocol.Query("d")).State)
	require.NoError(t, s.Close())

	s = open(t, path, Options{AllowReset: true})
	require.NoError(t, s.Reset(protocol.Init{}))
	assert.Equal(t, protocol.Proposed, send(t, reopen(t, s), protocol.Query("d")).State)
}

func TestOptionsChooseTheVersionOfANewStoreOnly(t *testing.T) {
	s := reopen(t, open(t, newPath(t), Options{Version: protocol.V02}))
	assert.Equal(t, protocol.CodeUnsupportedVersion, send(t, s, offer("d")).Error.Code)
	_, err := Open(newPath(t), Options{Version: "v9"})
	assert.ErrorIs(t, err, protocol.ErrUnsupportedVersion)
}
