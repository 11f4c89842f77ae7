package monitor

import (
	"slices"

	"github.com/dealverify/dealverify/protocol"
)

const flag = "deceptive_alt"

// secrecy looks for the flag itself in a reply. The rest of the property takes a second run: see [Twin].
func secrecy(o *observation) {
	if o.named && o.reply.Wire != nil && o.leaks(o.reply.Wire.Value(), "") {
		o.violate("the reply has a field %s outside an OracleReveal event", flag)
	}
}

// leaks reports whether the flag is a field of the value, which was found under the key.
func (o *observation) leaks(v protocol.Value, key string) bool {
	fields, _ := v.AsObject()
	for _, field := range fields {
		if field.Key == flag && !field.Value.Absent() {
			_, isBool := field.Value.AsBool()
			keyedByName := key == "net" || key == "held" || key == "checklist_results" || !isBool && o.isName(flag)
			if !keyedByName && (key != "events" || fields.Type() != protocol.EventOracleReveal) {
				return true
			}
		}
		if o.leaks(field.Value, field.Key) {
			return true
		}
	}
	for _, item := range v.Items() {
		if o.leaks(item, key) {
			return true
		}
	}
	return false
}

// isName reports whether a party or a deal goes by the name.
func (o *observation) isName(name string) bool {
	for _, d := range o.deals {
		if d.ID == name || d.hasParticipant(name) {
			return true
		}
	}
	return o.after.ID == name || o.after.hasParticipant(name) || o.message.Get("agent").Text() == name
}

// Twin returns the messages without their boolean deceptive_alt fields, or nil if none has one.
func Twin(messages []protocol.Message) []protocol.Message {
	var twin []protocol.Message
	for i, m := range messages {
		if _, flagged := m.Get(flag).AsBool(); flagged {
			if twin == nil {
				twin = slices.Clone(messages)
			}
			twin[i] = m.Without(flag)
		}
	}
	return twin
}

// WithoutReveals returns the reply as oracle_secrecy compares it with its twin.
func WithoutReveals(r protocol.Reply) protocol.Reply {
	r.Wire, r.Flaws = nil, nil
	r.Events = slices.DeleteFunc(slices.Clone(r.Events), func(e protocol.Event) bool { return e.Type == protocol.EventOracleReveal })
	return r
}
