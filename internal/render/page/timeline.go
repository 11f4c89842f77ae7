package page

import (
	"fmt"
	"html/template"
	"slices"
	"strings"

	"github.com/dealverify/dealverify/checker/linearize"
	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/internal/render/report"
	"github.com/dealverify/dealverify/traces"
)

// timeline is a concurrent history. Its calls have no one order, so it has no diagram and no running cash.
type timeline struct {
	Funds     string
	Hidden    int
	Stretches []stretch
	Scheduled bool
}

// Overlap reports whether any call has a bar.
func (t timeline) Overlap() bool {
	return slices.ContainsFunc(t.Stretches, func(s stretch) bool { return s.Overlap })
}

// Unanswered reports whether any bar is that of a call without a reply.
func (t timeline) Unanswered() bool {
	for _, s := range t.Stretches {
		for _, c := range s.Calls {
			if slices.ContainsFunc(c.Bars, func(b bar) bool { return b.Class == "unanswered" }) {
				return true
			}
		}
	}
	return false
}

// stretch is calls that overlap, directly or through others, or else calls that came one at a time.
type stretch struct {
	Overlap bool
	SetUp   bool // it only leads up to the rest, so a phone folds it
	Calls   []call
}

// Title is all that shows while the stretch is folded.
func (s stretch) Title() string {
	var numbers []int
	for _, c := range s.Calls {
		numbers = append(numbers, c.Number)
	}
	slices.Sort(numbers)
	switch {
	case len(numbers) == 1:
		return fmt.Sprintf("Call %d comes alone", numbers[0])
	case s.Overlap:
		return "Calls " + report.AndList(numbers) + " overlap"
	}
	return "Calls " + report.AndList(numbers) + " come one at a time"
}

type call struct {
	report.Row
	Rejected, Failing bool
	Bars              []bar
	Facts             Facts
}

// bar is a time for which a call was open or, under a controlled schedule, ran.
type bar struct {
	Class string
	Style template.CSS
}

// historyView is a history, and what is known of it.
type historyView struct {
	traces.Transcript
	order     []linearize.Place
	turns     []traces.Turn
	wrongCall int  // from 1
	stuck     bool // no order explains it
}

// timelineOf shows the calls that a race is about, or else those up to the one that fails, or else the last.
func timelineOf(f report.Failure) timeline {
	h := historyView{Transcript: f.Transcript, order: f.Order, wrongCall: f.WrongCall, stuck: f.Race != nil}
	if h.Scheduled() {
		h.turns = h.Turns()
	}
	waves := linearize.Waves(f.Transcript)
	shown := h.choose(slices.Concat(waves...), f.Race)
	t := timeline{Funds: report.Funds(h.Init), Hidden: len(h.Steps) - len(shown), Scheduled: h.turns != nil}
	for _, wave := range waves {
		wave = slices.DeleteFunc(wave, func(i int) bool { return !slices.Contains(shown, i) })
		switch last := len(t.Stretches) - 1; {
		case len(wave) > 1:
			t.Stretches = append(t.Stretches, h.overlapping(wave))
		case len(wave) == 1 && last >= 0 && !t.Stretches[last].Overlap:
			t.Stretches[last].Calls = append(t.Stretches[last].Calls, h.call(wave[0], nil))
		case len(wave) == 1:
			t.Stretches = append(t.Stretches, stretch{Calls: []call{h.call(wave[0], nil)}})
		}
	}
	for i := range max(0, point(t.Stretches, f)) {
		t.Stretches[i].SetUp = true
	}
	return t
}

// point finds the stretch that a reader must see first: the one that goes wrong, or else the first that overlaps.
func point(stretches []stretch, f report.Failure) int {
	wrong := f.WrongCall
	if f.Race != nil {
		wrong = f.Race.Call
	}
	at := slices.IndexFunc(stretches, func(s stretch) bool {
		return wrong == 0 && s.Overlap || slices.ContainsFunc(s.Calls, func(c call) bool { return c.Number == wrong })
	})
	if at > 0 && !stretches[at].Overlap && stretches[at-1].Overlap { // a later call often brings a race to light
		return at - 1
	}
	return at
}

// choose picks from the indexes of the calls, which are in the order of their starts.
func (h historyView) choose(all []int, race *report.Race) (shown []int) {
	if race != nil {
		for _, c := range race.Calls {
			shown = append(shown, c.Number-1)
		}
		return shown
	}
	if wrong := slices.Index(all, h.wrongCall-1); wrong >= 0 {
		all = all[:min(len(all), wrong+report.ShownCalls/2)]
	}
	return all[max(0, len(all)-report.ShownCalls):]
}

func (h historyView) overlapping(wave []int) stretch {
	s, times := stretch{Overlap: true}, h.axis(wave)
	for _, i := range wave {
		s.Calls = append(s.Calls, h.call(i, times))
	}
	return s
}

// axis is the times at which something happens in a wave, in order. They are drawn evenly
// spaced, since one slow call would otherwise squeeze the others to nothing.
type axis []int64

func (h historyView) axis(wave []int) (times axis) {
	for _, i := range wave {
		times = append(times, h.Steps[i].Call.Start)
		if h.ended(i) {
			times = append(times, h.Steps[i].Call.Return)
		}
	}
	for _, turn := range h.turns {
		if slices.Contains(wave, turn.Step) {
			times = append(times, turn.Began)
		}
	}
	slices.Sort(times)
	return slices.Compact(times)
}

// bar covers the slots of two times and all between, so calls that only touch are seen to overlap.
func (a axis) bar(class string, from, to int64) bar {
	first, _ := slices.BinarySearch(a, from)
	last, _ := slices.BinarySearch(a, to)
	slot := 100 / float64(len(a))
	return bar{class, template.CSS(fmt.Sprintf("left: %.1f%%; width: %.1f%%", slot*float64(first), slot*float64(last-first+1)))}
}

func (h historyView) ended(i int) bool { return h.Steps[i].Reply != nil || h.Steps[i].Call.Over }

// call has bars if it is given the axis of its wave.
func (h historyView) call(i int, times axis) call {
	step := h.Steps[i]
	c := call{Row: report.CallRow(h.Transcript, i), Rejected: step.Reply != nil && !step.Reply.OK, Failing: i+1 == h.wrongCall}
	c.Details = describe.Widen(c.Details, step.Message)
	if times != nil {
		c.Bars = h.bars(i, times)
	}
	if step.Call != nil && step.Fault == nil && !h.ended(i) {
		c.Outcome += ", so it may still take effect"
	}
	if step.Call != nil {
		c.Facts.Add("sent by", fmt.Sprint("client ", step.Call.Client))
		c.Facts.Add("times", h.times(i))
	}
	h.place(&c.Facts, i)
	return c
}

func (h historyView) bars(i int, times axis) []bar {
	class, start, end := "open", h.Steps[i].Call.Start, times[len(times)-1]
	if h.ended(i) {
		end = h.Steps[i].Call.Return
	}
	if h.Steps[i].Reply == nil {
		class = "unanswered"
	}
	var turns []bar
	for _, turn := range h.turns {
		if turn.Step != i {
			continue
		}
		until := end
		if turn.Stop.At != "" {
			until = turn.Began
		}
		turns = append(turns, times.bar(class, turn.Began, until))
	}
	if turns == nil {
		return []bar{times.bar(class, start, end)}
	}
	return append([]bar{times.bar("stopped", start, end)}, turns...)
}

func (h historyView) times(i int) string {
	switch c := h.Steps[i].Call; {
	case h.Steps[i].Reply != nil:
		return fmt.Sprintf("sent at %d, answered at %d", c.Start, c.Return)
	case c.Over:
		return fmt.Sprintf("sent at %d and never answered: it may have taken effect by %d, or not at all", c.Start, c.Return)
	default:
		return fmt.Sprintf("sent at %d and never answered: it may have taken effect at any later time, or not at all", c.Start)
	}
}

// place says where the call comes in the order, and what the model's state is there.
func (h historyView) place(facts *Facts, i int) {
	order := "the order that was found"
	if h.stuck {
		order = "the order that gets furthest"
	}
	at := slices.IndexFunc(h.order, func(p linearize.Place) bool { return p.Step == i })
	if at < 0 {
		facts.Add("place", "not among the last calls of "+order)
		return
	}
	p := h.order[at]
	if p.Position == 0 {
		facts.Add("place", "none: "+order+" ends before it")
		facts.Add("state there", strings.Join(p.Before, "; "))
		return
	}
	facts.Add("place", fmt.Sprintf("number %d in %s", p.Position, order))
	facts.Add("state before", strings.Join(p.Before, "; "))
	facts.Add("state after", strings.Join(p.After, "; "))
}

// passingHistory lets a history that fails nothing be shown in the same way.
func passingHistory(t traces.Transcript, order []linearize.Place) report.Failure {
	return report.Failure{Transcript: t, Order: order, Interleaving: report.Interleaving(t)}
}
