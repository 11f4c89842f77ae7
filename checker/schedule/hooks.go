package schedule

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"reflect"
	"runtime"
	"slices"
	"time"
)

// The functions of this file, channels.go and sync.go do what the code that they replace did, on a goroutine that no run schedules.

// Read is a switch point before a read of what a pointer, a slice, a map or a channel refers to.
func Read[T any](site string, ref T) T {
	if r := controlling(); r != nil {
		r.reach(site, accessTo(ref, reads))
	}
	return ref
}

// Write is [Read] for a write.
func Write[T any](site string, ref T) T {
	if r := controlling(); r != nil {
		r.reach(site, accessTo(ref, writes))
	}
	return ref
}

// Atomic is a switch point before an atomic operation.
func Atomic[T any](site string, ref T, changes bool) T {
	r := controlling()
	if r == nil {
		return ref
	}
	a := accessTo(ref, reads)
	a.synchronizes = true
	if changes {
		a.kind = writes
	}
	r.reach(site, a)
	if controlling() != nil {
		r.takeOver(handover{object: a.start})
		if changes {
			r.handOver(handover{object: a.start})
		}
	}
	return ref
}

// Store is a switch point between working out a value and writing it.
func Store[T any](value T, site string, ref any) T {
	Write(site, ref)
	return value
}

func accessTo(ref any, k kind) access {
	v := reflect.ValueOf(ref)
	a := access{kind: k, start: v.UnsafePointer(), size: 1, synchronizes: v.Kind() == reflect.Chan}
	switch {
	case a.start == nil:
		a.size = 0
	case v.Kind() == reflect.Pointer:
		a.size = v.Type().Elem().Size()
	case v.Kind() == reflect.Slice:
		a.size = v.Type().Elem().Size() * uintptr(v.Cap())
	}
	return a
}

// Entries ranges over a map in the order of its keys, so that a schedule repeats.
func Entries[M ~map[K]V, K comparable, V any](site string, m M) iter.Seq2[K, V] {
	if controlling() == nil {
		return maps.All(m)
	}
	return func(yield func(K, V) bool) {
		keys := slices.Collect(maps.Keys(Read(site, m)))
		slices.SortFunc(keys, func(a, b K) int { return cmp.Compare(keyText(a), keyText(b)) })
		for _, key := range keys {
			if value, ok := Read(site, m)[key]; ok && !yield(key, value) {
				return
			}
		}
	}
}

// keyText calls none of the key's methods. Addresses differ from run to run, so a pointer is known by the plain fields behind it.
func keyText(key any) string {
	v := reflect.Indirect(reflect.ValueOf(key))
	fields := []reflect.Value{v}
	if v.Kind() == reflect.Struct {
		fields = nil
		for _, field := range v.Fields() {
			fields = append(fields, field)
		}
	}
	text := ""
	for _, field := range fields {
		switch {
		case field.Kind() == reflect.String:
			text += field.String() + " "
		case field.CanInt():
			text += fmt.Sprintf("%020d ", field.Int())
		case field.CanUint():
			text += fmt.Sprintf("%020d ", field.Uint())
		}
	}
	return text
}

// Gosched replaces [runtime.Gosched].
func Gosched() {
	if r := controlling(); r != nil {
		r.reach(caller(), access{kind: yields})
	} else {
		runtime.Gosched()
	}
}

// Sleep replaces [time.Sleep]. Under the scheduler it takes no time.
func Sleep(d time.Duration) {
	if controlling() != nil {
		Gosched()
	} else {
		time.Sleep(d)
	}
}

// Outside comes before a statement that the scheduler can't control.
func Outside(what string) {
	if r := controlling(); r != nil {
		r.release(release{cause: Uncontrolled("the engine " + what), patience: r.patience})
	}
}

// At comes before a call of a replacement for a function of the standard library, and says where that is.
func At[F any](site string, function F) F {
	if r := controlling(); r != nil {
		r.current.site = site
	}
	return function
}

// caller is the latest site that the current call has come to.
func caller() string {
	if r := controlling(); r != nil {
		return r.current.site
	}
	return ""
}
