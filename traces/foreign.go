package traces

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dealverify/dealverify/protocol"
)

// otherFormats are the toolkit's files that get mistaken for traces. An object is of one if it has every key of one of its marks.
var otherFormats = []struct {
	name  string
	marks []string
}{
	{"the results of run-test-suite, which verify report reads", []string{"results totals"}},
	{"the output of a batch", []string{"batch_id results"}},
	{"the --json output of a command", []string{"status failures"}},
	{"a list of known differences, for --known", []string{"rule reason", "property reason", "test_id reason"}},
	{"a list of properties, for --properties", []string{"name always", "name sometimes"}},
	{"a scenario, for verify simulate", []string{"terms"}},
	{"a batch of questions, for verify batch", []string{"questions", "question_id question"}},
	{"a batch's policy, for --policy", []string{"gate_pattern", "stale_flags", "last_recall_field", "notes_field", "spawn_exempt", "time_limits", "skip"}},
	{"a simulation's agent log; the trace beside it is transcript.jsonl", []string{"sent"}},
	{"a simulation's metadata; the trace beside it is transcript.jsonl", []string{"scenario files"}},
	{"a simulation's receipt; the run's trace is transcript.jsonl", []string{"format state paid", "format checklist_results", "format B2b"}},
}

// lookalike tells a file of another format from a trace of malformed messages, which is to be judged.
type lookalike struct {
	format  string
	isTrace bool // some object is of no other format
}

func (l *lookalike) see(o protocol.Object) {
	if !l.isTrace {
		l.format = otherFormat(o)
		l.isTrace = l.format == ""
	}
}

// err is for when every object has been seen.
func (l *lookalike) err() error {
	if l.format == "" {
		return nil
	}
	return fmt.Errorf("not a trace: it looks like %s", l.format)
}

func otherFormat(o protocol.Object) string {
	if o.Has("type") || o.Has("message") || o.Has("from") || isCase(o) {
		return ""
	}
	for _, format := range otherFormats {
		for _, mark := range format.marks {
			if !slices.ContainsFunc(strings.Fields(mark), func(key string) bool { return !o.Has(key) }) {
				return format.name
			}
		}
	}
	return ""
}
