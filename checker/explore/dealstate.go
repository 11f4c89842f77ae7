package explore

import (
	"reflect"
	"slices"
	"strings"

	"github.com/dealverify/dealverify/internal/monitor"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// dealState is all that is known under one id, with the clock at 0 and the id as d1. The zero value is an unused id.
type dealState struct {
	model     *model.Deal
	twin      *model.Deal      // in the second run, which has no deceptive_alt
	monitored *monitor.Deal    // what the monitors remember
	net       map[string]int64 // what it has done to the ledger
}

// usualKeySize is room enough for most keys.
const usualKeySize = 1024

func (d *dealState) key() string {
	return string(appendKey(make([]byte, 0, usualKeySize), reflect.ValueOf(d).Elem()))
}

// relative turns the clock back to 0. A closed deal forgets what only an open one reads.
func (s stepper) relative(d *model.Deal, now int64) *model.Deal {
	if d == nil {
		return nil
	}
	c := *d
	c.ID = ownID
	c.Due -= now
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

// relativeMemory is [stepper.relative] for what the monitors remember.
func relativeMemory(d *monitor.Deal, now int64) *monitor.Deal {
	if d == nil {
		return nil
	}
	c := *d
	c.ID = ownID
	c.SeenAt = 0
	c.Limit -= now
	if c.State.Closed() {
		c.Limit = 0
		c.Accepted = false
		c.Earned, c.Passed = 0, 0
	} else if c.View != nil {
		view := *c.View
		view.Due -= now
		c.View = &view
	}
	return &c
}
