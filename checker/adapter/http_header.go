package adapter

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/dealverify/dealverify/protocol"
)

var headerLine = regexp.MustCompile("^([-!#$%&'*+.^_`|~0-9A-Za-z]+):([^\\x00-\\x08\\x0a-\\x1f\\x7f]*)$")

func parseHeaders(lines []string) (http.Header, error) {
	header := http.Header{}
	for i, line := range lines {
		parts := headerLine.FindStringSubmatch(strings.TrimSpace(line))
		if parts == nil {
			return nil, fmt.Errorf("header %d is not one line of the form 'Name: value'", i+1)
		}
		name := headerName(parts[1])
		header[name] = append(header[name], strings.TrimSpace(parts[2]))
	}
	return header, nil
}

// headerName spells a name for an [http.Header]. If it finds an idempotency key there, net/http sends a message
// again after a dropped connection, which hides the crash. It looks only for the usual capitals; servers take any.
func headerName(name string) string {
	if lower := strings.ToLower(name); lower == "idempotency-key" || lower == "x-idempotency-key" {
		return lower
	}
	return http.CanonicalHeaderKey(name)
}

// secrets are the texts that a server might echo and no output may repeat, the longest first.
type secrets []string

// secretsIn lists each value, and the credential that ends it, as in "Bearer TOKEN" or "session=ID".
func secretsIn(header http.Header) secrets {
	var s secrets
	for _, values := range header {
		for _, value := range values {
			s = append(s, value)
			for part := range strings.SplitSeq(value, ";") {
				part = strings.TrimRight(part, "= ")
				s = append(s, part[strings.LastIndexAny(part, " =")+1:])
			}
		}
	}
	slices.SortFunc(s, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	return slices.DeleteFunc(s, func(text string) bool { return text == "" })
}

func (s secrets) hide(text string) string {
	for _, secret := range s {
		text = strings.ReplaceAll(text, secret, "•••")
	}
	return text
}

// hideInReply leaves the fields that are judged as they are: a header's value may be a party's name as well.
func (s secrets) hideInReply(reply protocol.Object) protocol.Object {
	if len(s) == 0 {
		return reply
	}
	for i, field := range reply {
		switch field.Key {
		case "state", "events", "to", "view", "kind", "code", "reports", "omits":
		default:
			reply[i].Value = s.hideIn(field.Value)
		}
	}
	return reply
}

func (s secrets) hideIn(v protocol.Value) protocol.Value {
	if text, ok := v.AsString(); ok {
		return protocol.String(s.hide(text))
	}
	if fields, ok := v.AsObject(); ok {
		return s.hideInReply(fields).Value()
	}
	for i, item := range v.Items() {
		v.Items()[i] = s.hideIn(item)
	}
	return v
}
