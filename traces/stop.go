package traces

import (
	"cmp"
	"errors"
	"slices"

	"github.com/dealverify/dealverify/protocol"
)

// Stop is a place where a scheduler that runs one call at a time left a call for another.
// With the times of the calls, the stops are the whole schedule.
type Stop struct {
	At    string // in the engine's source, such as "ledger.go:41"
	Visit int    // it was preempted on coming there for this time since it last went on; 0 if it had to wait
	Until int64  // when it went on; 0 if it never did
}

// Scheduled reports whether the transcript holds a schedule.
func (t Transcript) Scheduled() bool {
	return slices.ContainsFunc(t.Steps, func(s Step) bool { return len(s.Stops) > 0 })
}

// Turn is a stretch in which one call ran.
type Turn struct {
	Step  int // the call's index
	Began int64
	Stop  Stop // that ended it; zero if the call ran to its end
}

// Turns is the schedule of a history, in the order of time. It leaves out the calls that ran while no other was open.
func (t Transcript) Turns() []Turn {
	var all, overlapping []Turn
	for i, step := range t.Steps {
		if step.Call == nil {
			continue
		}
		began := step.Call.Start
		for _, stop := range step.Stops {
			all, began = append(all, Turn{i, began, stop}), stop.Until
		}
		if began != 0 || len(step.Stops) == 0 {
			all = append(all, Turn{Step: i, Began: began})
		}
	}
	slices.SortStableFunc(all, func(a, b Turn) int { return cmp.Compare(a.Began, b.Began) })
	stopped := map[int]bool{}
	for _, turn := range all {
		stopped[turn.Step] = true
		if turn.Stop.At != "" || len(stopped) > 1 || len(t.Steps[turn.Step].Stops) > 0 {
			overlapping = append(overlapping, turn)
		}
		if turn.Stop.At == "" {
			delete(stopped, turn.Step)
		}
	}
	return overlapping
}

func stopsValue(stops []Stop) protocol.Value {
	values := make([]protocol.Value, len(stops))
	for i, stop := range stops {
		o := withTexts(nil, "at", stop.At)
		if stop.Visit != 0 {
			o = o.With("visit", protocol.Int(int64(stop.Visit)))
		}
		if stop.Until != 0 {
			o = o.With("until", protocol.Int(stop.Until))
		}
		values[i] = o.Value()
	}
	return protocol.List(values...)
}

func readStops(v protocol.Value, call *Call) (stops []Stop, err error) {
	if v.Absent() {
		return nil, nil
	}
	errStops := errors.New(`stops is a list of objects with "at", and perhaps a positive "visit" and an "until" that is later than the call and the stop before`)
	items, isList := v.AsList()
	if !isList {
		return nil, errStops
	}
	since := call.Start
	for i, item := range items {
		stop := Stop{item.Get("at").Text(), int(item.Get("visit").IntOr(0)), item.Get("until").IntOr(0)}
		badVisit := stop.Visit <= 0 && !item.Get("visit").Absent()
		endsHere := item.Get("until").Absent() && i == len(items)-1
		if stop.At == "" || badVisit || stop.Until <= since && !endsHere {
			return nil, errStops
		}
		stops, since = append(stops, stop), stop.Until
	}
	return stops, nil
}
