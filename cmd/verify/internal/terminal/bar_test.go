package terminal

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestTheTimeLeftIgnoresWhatWasResumed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log strings.Builder
		bar := NewBar(&log, 100, 200)
		for done := 101; done <= 125; done++ {
			time.Sleep(3 * time.Second)
			bar.Reach(done, ", 1 lost")
		}
		bar.Done()
		assert.Equal(t, "verify: 110 of 200, 4m30s left, 1 lost\nverify: 120 of 200, 4m0s left, 1 lost\n", log.String())
	})
}
