package adapter

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dealverify/dealverify/protocol"
)

// outcomes are the answers that a user has given a meaning: statuses, drop and timeout.
type outcomes struct{ notApplied, indeterminate []string }

func (o outcomes) validate() error {
	for _, answer := range o.notApplied {
		if !isStatus(answer) {
			return fmt.Errorf("%q cannot mean not applied: give an HTTP status from 201 to 599", answer)
		}
		if slices.Contains(o.indeterminate, answer) {
			return fmt.Errorf("%s is listed both as not applied and as indeterminate", answer)
		}
	}
	for _, answer := range o.indeterminate {
		if !isStatus(answer) && answer != protocol.UnknownDrop && answer != protocol.UnknownTimeout {
			return fmt.Errorf("%q cannot mean indeterminate: give an HTTP status from 201 to 599, drop or timeout", answer)
		}
	}
	return nil
}

func isStatus(text string) bool {
	const highest = 599
	status, err := strconv.Atoi(text)
	return err == nil && strconv.Itoa(status) == text && status > http.StatusOK && status <= highest
}

// answer is what came back from one request.
type answer struct {
	status     int
	body       []byte
	retryAfter string

	err      error // no whole answer came
	timedOut bool
	peer     string // the address that it was connected to; "" if there was no connection
	wasIdle  bool   // the connection had been used before, and gave not a byte
}

// name is how a list of outcomes, and the count of answers, call it.
func (a answer) name() string {
	switch {
	case a.timedOut:
		return protocol.UnknownTimeout
	case a.err != nil && a.peer == "":
		return "no connection"
	case a.err != nil:
		return protocol.UnknownDrop
	}
	return strconv.Itoa(a.status)
}

// A message that was not applied waits about so long, and twice as long each further time.
const (
	firstPause   = time.Millisecond
	longestPause = time.Second
)

// pause is how long to wait before the next try, after so many refusals.
func (a answer) pause(refusals int) time.Duration {
	const mostDoublings = 16
	backOff := min(firstPause<<min(refusals-1, mostDoublings), longestPause)
	backOff = backOff/2 + rand.N(backOff) // so that two calls that conflicted don't meet again
	if seconds, err := strconv.ParseUint(strings.TrimSpace(a.retryAfter), 10, 32); err == nil {
		return max(backOff, time.Duration(seconds)*time.Second)
	}
	if date, err := http.ParseTime(a.retryAfter); err == nil {
		return max(backOff, time.Until(date))
	}
	return backOff
}
