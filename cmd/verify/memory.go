package main

import (
	"errors"
	"fmt"
	"math"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/dustin/go-humanize"
)

// codeSize is about what the program itself takes, which the runtime's limit does not count.
const codeSize = 16 << 20

// sizeFlag is an amount of memory, in bytes.
type sizeFlag int64

func (f *sizeFlag) Type() string   { return "size" }
func (f *sizeFlag) String() string { return humanize.IBytes(uint64(*f)) }

func (f *sizeFlag) Set(text string) error {
	const least = 2 * codeSize
	size, err := humanize.ParseBytes(text)
	switch {
	case err != nil || size > math.MaxInt64:
		return errors.New("use a size such as 500MB or 4GiB")
	case size < least:
		return fmt.Errorf("that is %s; use at least %s, with its unit", humanize.IBytes(size), humanize.IBytes(least))
	}
	*f = sizeFlag(size)
	return nil
}

const (
	// rareCollection is a GOGC so high that the soft limit, and not the growth of the heap, starts most collections.
	rareCollection = 2000
	// The soft limit has room for each core's garbage, and is never so low that the collector runs all the time.
	leastSoftLimit   = 144 << 20
	softLimitPerCore = 4 << 20
)

// collectLessOften trades memory for speed: a search keeps little and allocates much.
func collectLessOften() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(rareCollection)
		debug.SetMemoryLimit(max(leastSoftLimit, int64(runtime.GOMAXPROCS(0))*softLimitPerCore))
	}
}

// collectBefore has the collector work harder near so many bytes, unless it has a lower limit already.
func collectBefore(bytes int64) {
	current := debug.SetMemoryLimit(-1) // a negative limit only asks
	debug.SetMemoryLimit(min(bytes, current))
}
