package schedule

import (
	"iter"
	"reflect"
	"slices"
)

// A call waits in Select until one of its operations can't block, and then does that for real.
// Two calls never run at once, so they can't meet at a channel without a buffer. They get one with a buffer instead.

// A Case is an operation on a channel.
type Case interface {
	channel() reflect.Value
	// ready reports whether the operation would go ahead without a partner.
	ready(r *run) bool
	// meet moves it and a partner that waits to a channel of their own, if they fit.
	meet(partner Case) bool
	disable()
}

// Receiver is the [Case] of receiving from C.
type Receiver[T any] struct {
	C   <-chan T
	met bool
}

// Sender is the [Case] of sending to C.
type Sender[T any] struct {
	C chan<- T
}

// Receiving returns a [Case].
func Receiving[T any](c <-chan T) *Receiver[T] { return &Receiver[T]{C: c} }

// Sending returns a [Case].
func Sending[T any](c chan<- T) *Sender[T] { return &Sender[T]{C: c} }

func (c *Receiver[T]) channel() reflect.Value { return reflect.ValueOf(c.C) }
func (c *Sender[T]) channel() reflect.Value   { return reflect.ValueOf(c.C) }
func (c *Receiver[T]) disable()               { c.C = nil }
func (c *Sender[T]) disable()                 { c.C = nil }

func (c *Receiver[T]) ready(r *run) bool {
	if len(c.C) > 0 || c.met {
		return len(c.C) > 0
	}
	select {
	case value, open := <-c.C:
		if open { // only a goroutine that isn't scheduled can have sent it
			r.inexact = "a goroutine that is not scheduled sent on a channel"
			own := make(chan T, 1)
			own <- value
			c.C = own
		}
		return true
	default:
		return false
	}
}

func (c *Sender[T]) ready(r *run) bool {
	return len(c.C) < cap(c.C) || slices.Contains(r.closed, c.channel().UnsafePointer())
}

func (c *Receiver[T]) meet(partner Case) bool {
	sender, ok := partner.(*Sender[T])
	if !ok || c.C == nil || cap(c.C) > 0 || c.channel().Pointer() != sender.channel().Pointer() {
		return false
	}
	own := make(chan T, 1)
	c.C, c.met, sender.C = own, true, own
	return true
}

func (c *Sender[T]) meet(partner Case) bool {
	receiver, ok := partner.(*Receiver[T])
	return ok && receiver.meet(c)
}

// Select comes before a select on the cases' channels. It leaves only the chosen one enabled. Its result means nothing.
func Select(site string, hasDefault bool, cases ...Case) bool {
	for _, c := range cases {
		Write(site, c.channel().Interface())
	}
	r := controlling()
	if r == nil {
		return true
	}
	channels := make([]handover, len(cases))
	for i, c := range cases {
		channels[i].object = c.channel().UnsafePointer()
		r.handOver(channels[i])
	}
	isReady := func(c Case) bool { return c.ready(r) }
	if !slices.ContainsFunc(cases, isReady) && !r.meet(cases) && hasDefault {
		return true
	}
	r.await(&wait{site: site, cases: cases, outsider: true, ready: func() bool { return slices.ContainsFunc(cases, isReady) }, what: func() string { return "a channel" }})
	if !r.isFree.Load() {
		chosen := slices.IndexFunc(cases, isReady)
		if slices.ContainsFunc(cases[chosen+1:], isReady) {
			r.inexact = "the select at " + site + " had several cases ready, and only the first was tried"
		}
		keepOnly(cases, cases[chosen])
		r.takeOver(channels[chosen])
	}
	return true
}

// meet pairs one of the cases with that of a call which waits, and commits both calls to that.
func (r *run) meet(cases []Case) bool {
	for _, i := range r.wave {
		w := r.calls[i].waiting
		if w == nil || w.ready() {
			continue
		}
		for _, theirs := range w.cases {
			if mine := slices.IndexFunc(cases, theirs.meet); mine >= 0 {
				keepOnly(cases, cases[mine])
				keepOnly(w.cases, theirs)
				return true
			}
		}
	}
	return false
}

func keepOnly(cases []Case, chosen Case) {
	for _, c := range cases {
		if c != chosen {
			c.disable()
		}
	}
}

// Receive returns the channel from which to receive in place of c.
func Receive[T any](site string, c <-chan T) <-chan T {
	receiver := Receiving(c)
	Select(site, false, receiver)
	return receiver.C
}

// Send returns a function that sends on c.
func Send[T any](site string, c chan<- T) func(T) {
	return func(value T) {
		sender := Sending(c)
		Select(site, false, sender)
		sender.C <- value
	}
}

// Values ranges over a channel.
func Values[T any](site string, c <-chan T) iter.Seq[T] {
	return func(yield func(T) bool) {
		for {
			if value, open := <-Receive(site, c); !open || !yield(value) {
				return
			}
		}
	}
}

// Close closes a channel.
func Close[T any](site string, c chan<- T) {
	close(Write(site, c))
	if r := controlling(); r != nil {
		closed := reflect.ValueOf(c).UnsafePointer()
		r.closed = append(r.closed, closed)
		r.handOver(handover{object: closed})
	}
}
