package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/dealverify/dealverify/protocol"
)

type newEngine = func(protocol.Init) protocol.Engine

// engines is filled in by a file that exists only in the overlay.
var engines = map[string]func() newEngine{}

// A trial runs in a process of its own. It takes any input and returns any result that JSON carries.
type trial func(engine newEngine, input []byte) (result any, err error)

var trials = map[string]trial{}

const (
	trialVariable = "DEALVERIFY_TRIAL"
	trialTimeout  = 2 * time.Minute
)

// newTrial registers a trial, and returns the function that runs it on one of a program's mutants.
func newTrial[In, Out any](name string, run func(newEngine, In) (Out, error)) func(context.Context, *program, subject, In) (Out, error) {
	trials[name] = func(engine newEngine, input []byte) (any, error) {
		var in In
		if err := json.Unmarshal(input, &in); err != nil {
			return nil, err
		}
		return run(engine, in)
	}
	return func(ctx context.Context, p *program, s subject, in In) (out Out, err error) {
		input, err := json.Marshal(in)
		if err != nil {
			return out, err
		}
		ctx, cancel := context.WithTimeout(ctx, trialTimeout)
		defer cancel()
		var log bytes.Buffer
		child := exec.CommandContext(ctx, p.path, s.Name, string(input))
		child.Env, child.Stderr = append(os.Environ(), trialVariable+"="+name), &log
		output, err := child.Output()
		if err != nil {
			return out, fmt.Errorf("%s on %s: %w\n%.2000s", name, s.Name, err, &log)
		}
		return out, json.Unmarshal(output, &out)
	}
}

// serveTrial runs the trial that this process was started for, if it was.
func serveTrial() bool {
	run := trials[os.Getenv(trialVariable)]
	if run == nil {
		return false
	}
	result, err := run(engines[os.Args[1]](), []byte(os.Args[2]))
	if err == nil {
		err = json.MarshalWrite(os.Stdout, result)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	return true
}
