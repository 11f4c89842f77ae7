package model_test

import (
	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

const v2, v3 = protocol.V02, protocol.V03

type messages = []protocol.Message

// last plays the messages in a world where C has 150, and returns the outcome of the last.
func last(version protocol.Version, all ...protocol.Message) (o *model.Outcome) {
	world := model.New(protocol.Init{Version: version, Funds: map[string]int64{"C": 150}})
	for _, m := range all {
		o = world.Apply(m)
	}
	return o
}

// summary is the deciding rule, the state and the events.
func summary(o *model.Outcome) string {
	text := o.Decision.ID + " → " + string(o.Reply.State)
	if len(o.Reply.Events) > 0 {
		text += "; " + describe.Events(o.Reply.Events, "d")
	}
	return text
}

func ids(rules ...*model.Rule) (names []string) {
	for _, rule := range rules {
		names = append(names, rule.ID)
	}
	return names
}
