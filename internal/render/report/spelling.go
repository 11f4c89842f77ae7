package report

import (
	"fmt"

	"github.com/dealverify/dealverify/traces"
)

// spellingCause points to the last message that shrinking could not write in plain JSON, since the listing doesn't show that.
func spellingCause(t traces.Transcript) string {
	for i := len(t.Steps) - 1; i >= 0; i-- {
		if _, spelled := t.Steps[i].Message.Plain(); spelled {
			return fmt.Sprintf("It fails only with the escapes, raw characters or white space that message %d has in the trace: look at how the target reads JSON.", i+1)
		}
	}
	return ""
}
