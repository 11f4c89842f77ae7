package linearize

import (
	"cmp"
	"fmt"
	"html"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/anishathalye/porcupine"

	"github.com/dealverify/dealverify/internal/describe"
)

// A timeline shows so many calls before the point where the order ends, and after it.
const (
	callsBefore = 60
	callsAfter  = 12
)

const (
	timelineTime   = 2 * time.Second // that porcupine may spend on the orders to draw
	mostStateLines = 24              // in the description of a state; the ledger gets half
)

// WriteTimeline writes porcupine's timeline of the history as a page that needs no other file.
// Of a long history it shows the calls around the conflict, or else the last. Users' text stays text.
func (r *Result) WriteTimeline(w io.Writer) error {
	s := r.search
	end := cmp.Or(s.found, s.furthest.state, s.root)
	route := map[*state]*state{} // from each state on the way to the end, to the next
	from := end
	for ; from.parent != nil && end.depth-from.depth < callsBefore; from = from.parent {
		route[from.parent] = from
	}
	for next := route[from]; r.Conflict != nil && next != nil && len(next.open) == 1 && next != end; next = route[next] {
		from = next // of a sequential set-up, the last call is enough
	}
	calls := slices.Concat(from.open, s.calls[from.next:min(end.next+callsAfter, len(s.calls))])
	model := modelOf(from, func(at *state, c *call) *state {
		// Far from the end, only the order that was found is drawn: all orders would be too many.
		if next := route[at]; next != nil && (s.found != nil || end.depth-at.depth > callsAfter) {
			if next.call != c {
				return nil
			}
			return next
		}
		if !slices.Contains(at.open, c) {
			return nil
		}
		return s.take(at, c)
	})
	model.DescribeOperation = func(input, _ any) string { return r.describe(input.(*call)) } // the page sets this as text
	model.DescribeState = func(at any) string { return s.describe(at.(*state), calls) }      // and this as HTML
	_, info := porcupine.CheckOperationsVerbose(model, inRows(calls), timelineTime)
	return porcupine.Visualize(model, info, w)
}

// inRows numbers the clients from 0, as porcupine needs, and adds a row wherever a client's is taken.
func inRows(calls []*call) []porcupine.Operation {
	operations := operationsOf(calls)
	rowOf := map[int]int{} // by client
	var busyUntil []int    // by row
	for i, c := range calls {
		client := 0
		if c.Call != nil {
			client = c.Call.Client
		}
		row, ok := rowOf[client]
		if !ok || busyUntil[row] > c.start {
			row = len(busyUntil)
			rowOf[client] = row
			busyUntil = append(busyUntil, 0)
		}
		operations[i].ClientId = row
		busyUntil[row] = c.end
	}
	return operations
}

func (r *Result) describe(c *call) string {
	if c.kind == cutoff {
		return fmt.Sprintf("too late for %d", c.index+1)
	}
	text, _ := describe.Message(c.Message, r.History.Init.Version)
	if from := c.Message.From(); from != "" {
		text = describe.Name(from) + " " + text
	}
	if c.Call != nil && c.Call.Restart {
		text = "kill, restart, " + text
	}
	text = fmt.Sprintf("%d: %s → ", c.index+1, text)
	switch reply := c.Reply; {
	case reply == nil:
		return text + "no reply"
	case !reply.OK:
		return text + describe.Decision(reply)
	case reply.View != nil:
		return text + strings.Join(describe.View(reply.View), ", ")
	case len(reply.Events) > 0:
		return text + describe.Events(reply.Events, c.Message.OfferID())
	case reply.State != "":
		return text + describe.State(reply.State)
	}
	return text + "accepted"
}

// describe puts the clock, the ledger and the deals of the calls into HTML.
func (s *orderSearch) describe(at *state, calls []*call) string {
	var deals nameSet
	for _, c := range calls {
		deals.add(c.Message.OfferID())
	}
	return strings.ReplaceAll(html.EscapeString(strings.Join(s.phrases(at, deals), "\n")), "\n", "<br>")
}

// phrases puts the clock, the ledger and some deals into words.
func (s *orderSearch) phrases(at *state, deals nameSet) []string {
	s.moveTo(at)
	lines := []string{fmt.Sprint("now ", at.now)}
	for _, party := range slices.Sorted(maps.Keys(s.net)) {
		if s.net[party] != 0 && len(lines) < mostStateLines/2 {
			lines = append(lines, fmt.Sprint("net of ", describe.Name(party), " ", s.net[party]))
		}
	}
	for _, id := range deals {
		if d := s.deals[id].Deal; d != nil && d.State.Closed() {
			lines = append(lines, describe.Name(id)+" "+describe.State(d.State))
		} else if d != nil {
			lines = append(lines, fmt.Sprintf("%s %s, stage %d, due %d", describe.Name(id), describe.State(d.State), d.Stage, d.Due))
		}
	}
	return lines[:min(len(lines), mostStateLines)]
}

// Place is where a call comes in an order, and the model's state around it: the clock, the ledger and the call's deals, in words.
type Place struct {
	Step          int // the call's index in the history
	Position      int // in the order, from 1; 0 for a call that is still open where the order ends
	Before, After []string
}

// Order places the last so many calls of the order that explains the history, or else of the one that gets furthest.
// The calls that could come next follow, without a Position or an After.
func (r *Result) Order(most int) []Place {
	s := r.search
	end := cmp.Or(s.found, s.furthest.state, s.root)
	var places []Place
	position := len(end.path())
	for at := end; at.parent != nil && len(places) < most; at = at.parent {
		if !at.happened {
			continue
		}
		deals := dealsOf(at.call, at.changes)
		after := s.phrases(at, deals)
		places = append(places, Place{at.call.index, position, s.phrases(at.parent, deals), after})
		position--
	}
	slices.Reverse(places)
	for _, c := range end.open[:min(len(end.open), most)] {
		if c.kind != cutoff {
			places = append(places, Place{Step: c.index, Before: s.phrases(end, dealsOf(c, nil))})
		}
	}
	return places
}

// dealsOf are those that a call names or changes.
func dealsOf(c *call, changes []change) (deals nameSet) {
	deals.add(c.Message.OfferID())
	for _, change := range changes {
		deals.add(change.after.ID)
	}
	return deals
}
