// Package flagvalue parses the kinds of value that the flags of several commands take.
package flagvalue

import (
	"errors"
	"fmt"
	"math"

	"github.com/dustin/go-humanize"
)

// codeSize is about what the program itself takes, which the runtime's limit does not count.
const codeSize = 16 << 20

// Size is an amount of memory, in bytes.
type Size int64

// Heap is what is left of it for the Go runtime.
func (f Size) Heap() int64 { return int64(f) - codeSize }

// Type implements pflag.Value.
func (f *Size) Type() string { return "size" }

func (f *Size) String() string { return humanize.IBytes(uint64(*f)) }

// Set implements pflag.Value.
func (f *Size) Set(text string) error {
	const least = 2 * codeSize
	size, err := humanize.ParseBytes(text)
	switch {
	case err != nil || size > math.MaxInt64:
		return errors.New("use a size such as 500MB or 4GiB")
	case size < least:
		return fmt.Errorf("that is %s; use at least %s, with its unit", humanize.IBytes(size), humanize.IBytes(least))
	}
	*f = Size(size)
	return nil
}

// Shard is --shard i/n.
type Shard struct{ Index, Count int }

// Type implements pflag.Value.
func (f *Shard) Type() string { return "i/n" }

func (f *Shard) String() string {
	if f.Count == 0 {
		return ""
	}
	return fmt.Sprint(f.Index, "/", f.Count)
}

// Suffix reads ", shard 1/4", or is "".
func (f *Shard) Suffix() string {
	if f.Count == 0 {
		return ""
	}
	return ", shard " + f.String()
}

// Set takes i up to n, so that a matrix may count from 0 or from 1.
func (f *Shard) Set(text string) error {
	if _, err := fmt.Sscanf(text, "%d/%d", &f.Index, &f.Count); err != nil || f.String() != text || f.Count < 1 || f.Index < 0 || f.Index > f.Count {
		return errors.New("use i/n with i from 0 to n-1, such as 0/4")
	}
	return nil
}
