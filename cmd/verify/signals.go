package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// echoTime is how long further signals count as the first. timeout(1) signals a process and then
// its group, and a terminal that closes hangs up on it twice.
const echoTime = time.Second

// errHangup is the cause of a context that ended because the terminal went away.
var errHangup = errors.New("hangup")

// untilSignal returns a context that the first signal to stop ends. A later one ends the process at once.
func untilSignal() context.Context {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	ctx, cancel := context.WithCancelCause(context.Background())
	go func() {
		if <-signals == syscall.SIGHUP {
			cancel(errHangup)
		} else {
			cancel(nil)
		}
		time.Sleep(echoTime)
		signal.Stop(signals)
	}()
	return ctx
}
