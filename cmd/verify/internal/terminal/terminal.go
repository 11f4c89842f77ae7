// Package terminal does what only a terminal wants: a status line, and colour.
package terminal

import (
	"fmt"
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

func isTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb"
}

// Progress is a status line.
type Progress struct {
	out io.Writer
	bar *progressbar.ProgressBar
}

// NewProgress returns a status line, which shows nothing unless w is a terminal.
func NewProgress(w io.Writer) Progress {
	if !isTerminal(w) {
		return Progress{out: w}
	}
	return Progress{w, progressbar.NewOptions(-1, progressbar.OptionSetWriter(w), progressbar.OptionSpinnerType(14),
		progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())}
}

// Show replaces the line.
func (p Progress) Show(format string, args ...any) {
	if p.bar != nil {
		p.bar.Describe(fmt.Sprintf(format, args...))
	}
}

// Shows reports whether there is a line to see.
func (p Progress) Shows() bool { return p.bar != nil }

// Say prints a line that stays, on a terminal or not.
func (p Progress) Say(format string, args ...any) {
	if p.bar != nil {
		_ = p.bar.Clear() // it comes back with the next status
	}
	fmt.Fprintf(p.out, "verify: "+format+"\n", args...)
}

// Done erases the line.
func (p Progress) Done() {
	if p.bar != nil {
		_ = p.bar.Finish() // a terminal that has gone needs no erasing
	}
}

// TakesColour reports whether text for w may be coloured.
func TakesColour(w io.Writer) bool { return isTerminal(w) && os.Getenv("NO_COLOR") == "" }
