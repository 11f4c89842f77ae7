package explore

import (
	"reflect"
	"slices"
	"strings"

	"github.com/dealverify/dealverify/internal/monitor"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// startTime is what the clock reads before every step. Any time will do that keeps an overdue
// deal's due above 0, which in a view means that there is none.
const startTime = 16

// dealState is all that is known under one id, with the clock at [startTime] and the id as d1. The zero value is an unused id.
type dealState struct {
	model     *model.Deal
	twin      *model.Deal      // the same deal in a run without deceptive_alt, which oracle_secrecy compares with
	monitored *monitor.Deal    // what the monitors remember
	net       map[string]int64 // what it has done to the ledger
}

// rewound is a deal's state, with the clock turned back from now to [startTime]. A deal that is
// overdue stays just that, since no rule asks by how much.
func (s stepper) rewound(d, twin *model.Deal, monitored *monitor.Deal, now int64) *dealState {
	if d != nil {
		closesAt, _ := model.ClosesAt(s.init.Rules(), d)
		now = min(now, closesAt)
	}
	elapsed := now - startTime
	return &dealState{model: s.rewindDeal(d, elapsed), twin: s.rewindDeal(twin, elapsed), monitored: rewindMonitored(monitored, elapsed)}
}

// rewindDeal also forgets the order of the evidence and, in a closed deal, what only an open one reads.
func (s stepper) rewindDeal(d *model.Deal, elapsed int64) *model.Deal {
	if d == nil {
		return nil
	}
	c := *d
	c.ID = ownID
	c.Due -= elapsed
	c.Evidence.Claims = slices.Compact(slices.Sorted(slices.Values(c.Evidence.Claims)))
	c.Evidence.Artifacts = slices.SortedFunc(slices.Values(c.Evidence.Artifacts), func(a, b protocol.Artifact) int { return strings.Compare(a.Name, b.Name) })
	if c.State.Closed() {
		c.Due = 0
		c.Tries = 0
		c.Audit = ""
		if !s.keepEvidence {
			c.Evidence = model.Evidence{}
		}
	}
	return &c
}

func rewindMonitored(d *monitor.Deal, elapsed int64) *monitor.Deal {
	if d == nil {
		return nil
	}
	c := *d
	c.ID = ownID
	c.SeenAt = startTime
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

// usualKeySize is room enough for most keys.
const usualKeySize = 1024

func (d *dealState) key() string {
	return string(appendKey(make([]byte, 0, usualKeySize), reflect.ValueOf(d).Elem()))
}
