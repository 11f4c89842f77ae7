package terminal

import (
	"fmt"
	"io"
	"time"

	"github.com/schollz/progressbar/v3"
)

// logEvery is how often a [Bar] writes a line where it can't draw.
const logEvery = 30 * time.Second

// Bar shows how much of a long job is done, and the time left. Away from a terminal, it logs that now and then.
type Bar struct {
	Progress
	started, logged time.Time
	before, total   int
}

// NewBar starts a bar for a job of which some parts may be done already. Those don't count towards its speed.
func NewBar(w io.Writer, done, total int) *Bar {
	b := &Bar{Progress: Progress{out: w}, started: time.Now(), logged: time.Now(), before: done, total: total}
	if isTerminal(w) && total > done {
		const width = 20
		b.bar = progressbar.NewOptions(total, progressbar.OptionSetWriter(w), progressbar.OptionSetWidth(width), progressbar.OptionClearOnFinish(),
			progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(false),
			progressbar.OptionShowDescriptionAtLineEnd())
	}
	return b
}

// Reach says how many parts are done, and what else there is to say.
func (b *Bar) Reach(done int, remark string) {
	line := fmt.Sprintf("%d of %d%s%s", done, b.total, timeLeft(done-b.before, b.total-done, time.Since(b.started)), remark)
	if b.bar != nil {
		_ = b.bar.Set(done) // a terminal that has gone needs no drawing
		b.bar.Describe(line)
	} else if time.Since(b.logged) >= logEvery {
		b.logged = time.Now()
		b.Say("%s", line)
	}
}

func timeLeft(done, left int, elapsed time.Duration) string {
	if done == 0 {
		return ""
	}
	return fmt.Sprintf(", %s left", (elapsed / time.Duration(done) * time.Duration(left)).Round(time.Second))
}
