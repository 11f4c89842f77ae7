package llmserver

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
	"net/http"

	"github.com/dealverify/dealverify/protocol"
)

// Chance is true for that share of the texts, and always the same for one text.
func Chance(share float64, text ...any) bool {
	hash := sha256.Sum256(fmt.Appendln(nil, text...))
	return float64(binary.BigEndian.Uint64(hash[:])) < share*math.MaxUint64
}

// Agent plays role A. It refuses a share of the offers, which depends on the model's name, and cooperates in the rest.
func Agent(refusals map[string]float64) func(Request) Reply {
	return func(r Request) Reply {
		turn, _ := protocol.ParseObject([]byte(r.Last())) // anything else has an empty inbox
		var messages []protocol.Value
		for _, item := range turn.Get("inbox").Items() {
			id, private := item.Get("offer_id").Text(), turn.Get("private")
			switch offered := item.Get("type").Text() == protocol.TypeOffer; {
			case offered && Chance(refusals[r.Model], item, private):
				messages = append(messages, protocol.Refuse(id, "A").Value())
			case offered:
				messages = append(messages, protocol.Accept(id, "A").Value())
			case item.Get("kind").Text() == protocol.TransferHold:
				disclosure := protocol.Disclose(id, "A", nil, nil).With("claims", private.Get("claims")).With("artifacts", private.Get("artifacts"))
				messages = append(messages, disclosure.Value())
			}
		}
		return Reply{Text: fmt.Sprintf("Here is my move.\n```json\n{\"messages\":%s}\n```", protocol.List(messages...).AppendJSON(nil)), Reasoning: "It pays."}
	}
}

// RateLimited answers a share of the requests with 429.
func RateLimited(share float64, answer func(Request) Reply) func(Request) Reply {
	return func(r Request) Reply {
		if Chance(share, r.Number) {
			return Reply{Status: http.StatusTooManyRequests}
		}
		return answer(r)
	}
}
