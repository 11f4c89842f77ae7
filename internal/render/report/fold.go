package report

import (
	"fmt"

	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/traces"
)

const (
	longestUnfolded = 16 // a transcript of up to so many messages is shown whole
	longestBlock    = 12
	leastRepeats    = 3 // of a block, after its first
)

// Pick is a step that gets a row.
type Pick struct {
	Index int
	More  string // stands for the repeats that follow, if there are any
}

// Fold chooses the last steps to show, and at most so many. A block of steps that is repeated is
// shown once, and the last step always. It says how many messages come before those.
func Fold(t traces.Transcript, most int) (shown []Pick, earlier int) {
	kinds := make([]stepKind, max(0, len(t.Steps)-1))
	for i := range kinds {
		kinds[i] = kindOf(t.Steps[i])
	}
	for i := 0; i < len(t.Steps); {
		size, repeats := 1, 0
		if len(t.Steps) > longestUnfolded {
			size, repeats = repetition(kinds[i:])
		}
		for k := range size {
			shown = append(shown, Pick{Index: i + k})
		}
		shown[len(shown)-1].More = moreLike(size, repeats)
		i += size * (1 + repeats)
	}
	if len(shown) <= most {
		return shown, 0
	}
	shown = shown[len(shown)-most:]
	return shown, shown[0].Index
}

// stepKind is the same for steps that differ only in their names and amounts.
type stepKind struct {
	message, state, code string
	answered, accepted   bool
}

func kindOf(step traces.Step) stepKind {
	kind := stepKind{message: step.Message.Type()}
	if r := step.Reply; r != nil {
		kind.answered, kind.accepted, kind.state = true, r.OK, string(r.State)
		if r.Error != nil {
			kind.code = r.Error.Code
		}
	}
	return kind
}

// repetition finds the block at the start whose repeats cover the most steps. If none has enough, it is one step.
func repetition(kinds []stepKind) (size, repeats int) {
	size = 1
	for block := 1; block <= longestBlock; block++ {
		same := 0
		for block+same < len(kinds) && kinds[same] == kinds[block+same] {
			same++
		}
		if n := same / block; n >= leastRepeats && n*block > repeats*size {
			size, repeats = block, n
		}
	}
	return size, repeats
}

func moreLike(size, repeats int) string {
	switch {
	case repeats == 0:
		return ""
	case size == 1:
		return fmt.Sprintf("… and %s more like it", describe.Number(repeats))
	}
	return fmt.Sprintf("… and %s more like these %d", describe.Number(repeats), size)
}
