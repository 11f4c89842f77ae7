package explore

import (
	"reflect"

	"github.com/dealverify/dealverify/internal/finite"
	"github.com/dealverify/dealverify/internal/monitor"
	"github.com/dealverify/dealverify/internal/strategy"
	"github.com/dealverify/dealverify/model"
)

// dealState is all that is known under one id, with the clock at [finite.Now] and the id as d1. The zero value is an unused id.
type dealState struct {
	model     *model.Deal
	twin      *model.Deal      // the same deal in a run without deceptive_alt, which oracle_secrecy compares with; nil if it is no different
	monitored *monitor.Deal    // what the monitors remember
	net       map[string]int64 // what it has done to the ledger
	memory    strategy.Memory
}

func (d *dealState) key() string { return finite.Key(d) }

// rewound is a deal's state, with the clock turned back from now to [finite.Now].
func (s stepper) rewound(d, twin *model.Deal, monitored *monitor.Deal, now int64) *dealState {
	elapsed := finite.Elapsed(s.init.Rules(), d, now)
	state := &dealState{model: s.rewindDeal(d, elapsed), twin: s.rewindDeal(twin, elapsed), monitored: rewindMonitored(monitored, elapsed)}
	if reflect.DeepEqual(state.twin, state.model) {
		state.twin = nil
	}
	return state
}

func (s stepper) rewindDeal(d *model.Deal, elapsed int64) *model.Deal {
	if d == nil {
		return nil
	}
	d = finite.Rewind(d, elapsed)
	d.ID = ownID
	if d.State.Closed() && !s.keepEvidence {
		d.Evidence = model.Evidence{}
	}
	return d
}

func rewindMonitored(d *monitor.Deal, elapsed int64) *monitor.Deal {
	if d == nil {
		return nil
	}
	c := *d
	c.ID = ownID
	c.SeenAt = finite.Now
	c.Limit -= elapsed
	if c.State.Closed() {
		c.Limit = 0
		c.Accepted = false
		c.Earned, c.Passed = 0, 0
	} else if c.View != nil {
		view := *c.View
		view.Due -= elapsed
		c.View = &view
	}
	return &c
}
