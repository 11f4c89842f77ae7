package props

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"testing"
	"time"
)

var (
	outFlag   = flag.String("props.out", "", "props: where to save a failure (default: failing.jsonl at the root of the module)")
	traceFlag = flag.String("props.trace", "", "props: replay this trace file instead of searching")

	verboseFlag = flag.Bool("props.verbose", false, "props: with -v, log every rule that a pass left unchecked, and its counters")

	timeoutFlag     = flag.Duration("props.timeout", 10*time.Second, "props: how long a call may take before it is a hang")
	preemptionsFlag = flag.Int("props.preemptions", 2, "props: under the command interleave, run every schedule with up to so many preemptions")
)

// patience is -props.timeout, or less if go test would end the process before a hang is reported.
func patience() time.Duration {
	const waitsToReport = 4 // to find it, to confirm it, and the shrinking
	if left, limited := timeLeft(time.Now()); limited {
		return min(*timeoutFlag, max(left/waitsToReport, time.Second))
	}
	return *timeoutFlag
}

// flagValue reads a flag of rapid or of go test.
func flagValue[T any](name string) T {
	return flag.Lookup(name).Value.(flag.Getter).Get().(T)
}

// checksWanted is -rapid.checks. As in rapid, -short divides it, but here never to less than a smoke test.
func checksWanted() int {
	const shortDivisor, smokeTest = 5, 20
	checks := flagValue[int]("rapid.checks")
	if testing.Short() {
		return max(checks/shortDivisor, min(checks, smokeTest))
	}
	return checks
}

// seedWanted is -rapid.seed, or else a random one that is short enough to type.
func seedWanted() int64 {
	if seed := flagValue[uint64]("rapid.seed"); seed != 0 {
		return int64(seed)
	}
	return 1 + rand.Int64N(999_999_999)
}

// checkFailFile refuses a -rapid.failfile that isn't there. rapid would search afresh, and the pass would be taken for a fix.
func checkFailFile() error {
	path := flagValue[string]("rapid.failfile")
	if path == "" {
		return nil
	}
	if _, err := os.Stat(path); err != nil {
		return failFileError(err)
	}
	return nil
}

func failFileError(cause any) error {
	return fmt.Errorf("-rapid.failfile: %v; to replay a failure that props saved, use -props.trace", cause)
}

// timeLeft says how long go test lets work that began then go on before it kills the process, if there is a limit.
func timeLeft(began time.Time) (left time.Duration, limited bool) {
	const fuzzInputLimit = 10 * time.Second // fixed in Go's fuzzer
	if flagValue[bool]("test.fuzzworker") {
		return fuzzInputLimit - time.Since(began), true
	}
	timeout := flagValue[time.Duration]("test.timeout")
	fuzzing := flagValue[string]("test.fuzz") != ""
	return timeout - time.Since(processStart), timeout > 0 && !fuzzing
}
