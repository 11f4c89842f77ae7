package cgo_test

import (
	"testing"

	"example.com/user/cgo"

	"github.com/dealverify/dealverify/impl"
	"github.com/dealverify/dealverify/props"
	"github.com/dealverify/dealverify/protocol"
)

type engine struct{ *impl.Engine }

func (e engine) Handle(m protocol.Message) protocol.Reply {
	cgo.One()
	return e.Engine.Handle(m)
}

func TestCgo(t *testing.T) {
	props.Concurrent(t, func(world protocol.Init) engine { return engine{impl.New(world)} })
}
