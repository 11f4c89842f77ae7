//go:build unix

// Command postgres serves the commitment protocol from a scratch PostgreSQL, which it starts itself.
// docs/http.md walks through what verify finds in it.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/jackc/pgx/v5/pgxpool"
)

// The faults that can be planted.
const (
	unlockedTick = "unlocked-tick"
	staleCache   = "stale-cache"
	retryTwice   = "retry-twice"
	lying503     = "lying-503"
)

var (
	isolations = []string{"serializable", "repeatable-read", "read-committed"}
	faults     = []string{unlockedTick, staleCache, retryTwice, lying503}
)

type config struct {
	listen, data      string
	isolation, fault  string
	synchronousCommit bool
	refuse, drop      float64
}

func main() {
	var c config
	flag.StringVar(&c.listen, "listen", "localhost:8080,localhost:8081", "the `addresses` of the replicas")
	flag.StringVar(&c.data, "data", "", "keep the database in this `folder` (default: a temporary one)")
	flag.StringVar(&c.isolation, "isolation", isolations[0], "one of "+strings.Join(isolations, ", "))
	flag.BoolVar(&c.synchronousCommit, "synchronous-commit", true, "answer only once the commit is in the log")
	flag.StringVar(&c.fault, "fault", "", "plant one of "+strings.Join(faults, ", "))
	flag.Float64Var(&c.refuse, "refuse", 0, "answer this `share` of the calls with 503")
	flag.Float64Var(&c.drop, "drop", 0, "drop the connection of this `share` of the calls, half of them after the commit")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM)
	defer stop()
	if err := run(ctx, c); err != nil {
		log.Fatal(err)
	}
}

func (c config) validate() error {
	switch {
	case flag.NArg() > 0:
		return fmt.Errorf("%q is no flag; a switch is written as in --synchronous-commit=false", flag.Arg(0))
	case !slices.Contains(isolations, c.isolation):
		return fmt.Errorf("--isolation is one of %s", strings.Join(isolations, ", "))
	case c.fault != "" && !slices.Contains(faults, c.fault):
		return fmt.Errorf("--fault is one of %s", strings.Join(faults, ", "))
	case c.refuse < 0 || c.drop < 0 || c.refuse+c.drop > 1:
		return errors.New("--refuse and --drop are shares, which add up to at most 1")
	case c.fault == lying503 && c.refuse == 0:
		return errors.New("--fault lying-503 needs --refuse")
	case c.fault == retryTwice && c.drop == 0:
		return errors.New("--fault retry-twice needs --drop")
	}
	return nil
}

func run(ctx context.Context, c config) error {
	if err := c.validate(); err != nil {
		return err
	}
	database, err := startDatabase(ctx, c.data, c.synchronousCommit)
	if err != nil {
		return err
	}
	defer database.stop()
	failed := make(chan error)
	for address := range strings.SplitSeq(c.listen, ",") {
		pool, err := pgxpool.New(ctx, database.address)
		if err != nil {
			return err
		}
		if _, err := pool.Exec(ctx, schema); err != nil {
			return err
		}
		listener, err := net.Listen("tcp", address)
		if err != nil {
			return err
		}
		routes := http.NewServeMux()
		routes.Handle("POST /v1/messages", &replica{config: c, store: store{pool, c}})
		go func() { failed <- http.Serve(listener, routes) }()
		fmt.Printf("http://%s\n", listener.Addr())
	}
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		return nil
	}
}
