//go:build unix

// This file is the service's logic. A transaction reads what a message needs, asks the model what
// the message does, and writes that back. Whether that is right is up to the isolation level.

package main

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// Names are bytea, since text can't hold a NUL. A balance is the sum of a party's entries.
// A vacuum of world would keep each Tick waiting for its lock.
const schema = `
	CREATE TABLE IF NOT EXISTS world WITH (autovacuum_enabled = off) AS SELECT '{}'::bytea AS init, 0::bigint AS clock;
	CREATE TABLE IF NOT EXISTS deals (id bytea PRIMARY KEY, deal bytea NOT NULL, closes_at bigint);
	CREATE TABLE IF NOT EXISTS entries (party bytea NOT NULL, cash bigint NOT NULL)`

type store struct {
	pool *pgxpool.Pool
	config
}

// reset empties the world, durably under any setting.
func (s store) reset(ctx context.Context, world protocol.Init) error {
	var batch pgx.Batch
	batch.Queue("BEGIN")
	batch.Queue("SET LOCAL synchronous_commit = on")
	batch.Queue("LOCK TABLE world")
	batch.Queue("UPDATE world SET init = $1, clock = 0", world.Object().AppendJSON(nil))
	batch.Queue("DELETE FROM deals")
	batch.Queue("DELETE FROM entries")
	batch.Queue("COMMIT")
	return s.pool.SendBatch(ctx, &batch).Close()
}

func (s store) apply(ctx context.Context, m protocol.Message) (protocol.Reply, error) {
	connection, err := s.pool.Acquire(ctx)
	if err != nil {
		return protocol.Reply{}, err
	}
	defer connection.Release()
	var outcome *model.Outcome
	world, err := s.read(ctx, connection, m)
	if err == nil {
		outcome = world.Try(m)
		err = connection.SendBatch(ctx, writes(world, outcome)).Close()
	}
	if err != nil {
		_, _ = connection.Exec(ctx, "ROLLBACK") // or else the pool closes the connection
		return protocol.Reply{}, err
	}
	return outcome.Reply, nil
}

// begin starts a transaction. A Tick may touch any deal, so it runs alone: the lock comes before the snapshot.
func (s store) begin(batch *pgx.Batch, isTick bool) {
	isolation, mode := strings.ReplaceAll(s.isolation, "-", " "), "ACCESS SHARE"
	switch {
	case isTick && s.fault == unlockedTick: // as a background job might, with settings of its own
		isolation = "repeatable read"
	case isTick:
		mode = "ACCESS EXCLUSIVE"
	}
	batch.Queue("BEGIN ISOLATION LEVEL " + isolation)
	batch.Queue("LOCK TABLE world IN " + mode + " MODE")
}

// read starts a transaction, and returns the part of the world that the message can see.
func (s store) read(ctx context.Context, connection *pgxpool.Conn, m protocol.Message) (*model.World, error) {
	var (
		batch pgx.Batch
		init  []byte
		clock int64
		steps *int64
		deals []*model.Deal
		net   = map[string]int64{}
	)
	if m.Type() == protocol.TypeTick {
		steps = new(model.TickSteps(m))
	}
	s.begin(&batch, steps != nil)
	batch.Queue("SELECT init, clock FROM world").QueryRow(func(row pgx.Row) error { return row.Scan(&init, &clock) })
	batch.Queue("SELECT deal FROM deals WHERE id IN ($1, $2) OR closes_at <= (SELECT clock FROM world) + $3",
		[]byte(m.OfferID()), []byte(m.Get("new_offer_id").Text()), steps,
	).Query(func(rows pgx.Rows) error {
		var text []byte
		_, err := pgx.ForEachRow(rows, []any{&text}, func() error {
			deals = append(deals, new(model.Deal))
			return json.Unmarshal(text, deals[len(deals)-1])
		})
		return err
	})
	if m.Type() == protocol.TypeEscrowHold || m.Type() == protocol.TypeQuery {
		batch.Queue("SELECT party, sum(cash)::bigint FROM entries GROUP BY party").Query(func(rows pgx.Rows) error {
			var party []byte
			var cash int64
			_, err := pgx.ForEachRow(rows, []any{&party, &cash}, func() error {
				net[string(party)] = cash
				return nil
			})
			return err
		})
	}
	if err := connection.SendBatch(ctx, &batch).Close(); err != nil {
		return nil, err
	}
	object, err := protocol.ParseObject(init)
	if err != nil {
		return nil, err
	}
	world, err := protocol.ReadInit(object, protocol.V03)
	return model.Resume(world, clock, net, deals...), err
}

// writes makes an outcome happen, and commits.
func writes(before *model.World, outcome *model.Outcome) *pgx.Batch {
	batch := new(pgx.Batch)
	if outcome.Now != before.Now() {
		batch.Queue("UPDATE world SET clock = $1", outcome.Now)
	}
	for _, d := range outcome.Deals {
		var closesAt *int64
		if at, timesOut := model.ClosesAt(before.Dialect(), d); timesOut {
			closesAt = &at
		}
		text, _ := json.Marshal(d) // plain data
		batch.Queue("INSERT INTO deals VALUES ($1, $2, $3) ON CONFLICT (id) DO UPDATE SET deal = $2, closes_at = $3", []byte(d.ID), text, closesAt)
	}
	outcome.EachCredit(func(party string, cash int64) {
		batch.Queue("INSERT INTO entries VALUES ($1, $2)", []byte(party), cash)
	})
	batch.Queue("COMMIT")
	return batch
}
