//go:build !linux

package linearize

import "time"

func nap(length time.Duration) { time.Sleep(length) }

func wakePunctually() (restore func()) { return func() {} }
