package replay

import (
	"errors"
	"fmt"
	"time"
)

// Limits say how often a concurrent history is run on a target, since a race shows only now and then,
// and what judging one may take.
type Limits struct {
	Checks   int
	Duration time.Duration
	// Either of those, if the user gave it, applies to plain transcripts too.
	Counted, Timed bool

	Time   time.Duration
	Memory int64
}

// again reports whether a plain transcript that has passed so many runs is to have another.
func (l Limits) again(runs int, began time.Time) bool {
	return (l.Counted || l.Timed) && (!l.Counted || runs < l.Checks) && (!l.Timed || time.Since(began) < l.Duration)
}

// args are the flags that run a transcript as often again.
func (l Limits) args() (args []string) {
	if l.Counted {
		args = append(args, "--checks", fmt.Sprint(l.Checks))
	}
	if l.Timed {
		args = append(args, "--duration", l.Duration.String())
	}
	return args
}

// refuseRecorded is the error for --checks on replies that are judged as they were recorded.
func (l Limits) refuseRecorded() error {
	if l.Counted && l.Checks > 1 {
		return errors.New("--checks needs --target: recorded replies can be judged only once")
	}
	return nil
}
