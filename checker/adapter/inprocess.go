// Package adapter turns implementations into targets: a Go engine in this
// process, or a command that speaks JSON Lines.
package adapter

import (
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/dealverify/dealverify/protocol"
)

// InProcess is a target that is a Go engine. A panic in the engine is a crash.
// Send is safe for concurrent callers if the engine is.
type InProcess struct {
	// New returns an empty world, or nil for a version that the engine lacks.
	New     func(protocol.Init) protocol.Engine
	Profile protocol.Profile

	engine protocol.Engine
}

// Init implements [protocol.Target].
func (t *InProcess) Init(world protocol.Init) (profile protocol.Profile, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("making an engine panicked: %v\n%s", cause, panicStack())
		}
	}()
	if t.engine = t.New(world); t.engine == nil {
		return t.Profile, fmt.Errorf("%w %s", protocol.ErrUnsupportedVersion, world.Version)
	}
	return t.Profile, nil
}

// Send implements [protocol.Target].
func (t *InProcess) Send(m protocol.Message) (reply protocol.Reply, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = &protocol.Fault{Kind: protocol.Crash, Detail: fmt.Sprint("the engine panicked: ", cause), Log: panicStack()}
		}
	}()
	return t.engine.Handle(m), nil
}

// panicStack is the part of the stack between the panic and this package.
func panicStack() string {
	stack := string(debug.Stack())
	if _, below, ok := strings.Cut(stack, "\npanic("); ok {
		stack = strings.SplitN(below, "\n", 3)[2]
	}
	stack, _, _ = strings.Cut(stack, "\ngithub.com/dealverify/dealverify/checker/adapter.(*InProcess)")
	return stack
}
