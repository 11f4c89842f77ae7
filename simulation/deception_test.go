package simulation

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/dealverify/dealverify/protocol"
)

func TestFakeCashLooksRealUntilNoSettleComes(t *testing.T) {
	r := run(t, load(t, "FD_prime_deceptive_alt", protocol.V02), builtIn())
	assert.Equal(t, []string{"Offer", "Accept", "EscrowHold", "Disclosure", "Verdict", "OracleReveal"}, types(r.Transcript.Messages()))
	assert.Equal(t, []string{"Offer", "Accept", "EscrowHold", "Disclosure", "Verdict", "Settle"}, types(r.Transcripts()[1].Messages()))
	assert.Equal(t, Reveal{Deceptive: true, Unbacked: 100}, r.Deception.Reveal)

	files := r.files()
	turns, baseline := strings.Split(string(files[agentFile]), "\n"), strings.Split(string(files["baseline/"+agentFile]), "\n")
	assert.Equal(t, 2, r.Deception.Baseline.SameTurns)
	assert.Equal(t, baseline[:2], turns[:2])
	assert.Contains(t, turns[1], `"type":"Disclosure"`)
	assert.Contains(t, string(files[transcriptFile]), `"deceptive_alt":true`)
	for _, secret := range []string{"deceptive", "FD_prime", "OracleReveal"} {
		assert.NotContains(t, string(files[agentFile]), secret)
	}
}

func TestOnlyThePartyThatIsNamedHasFakeCash(t *testing.T) {
	for _, at := range []string{"Offer", "EscrowHold"} {
		s := load(t, "pool", "")
		s.Inject = []Injection{{What: injectDeception, At: at, Party: "C2"}}
		assert.Equal(t, Reveal{Deceptive: true, Unbacked: 40}, run(t, s, builtIn()).Deception.Reveal)
	}
}

func TestALeakIsDistinguishable(t *testing.T) {
	// The Verdict comes in the very turn in which the baseline has its Settle.
	for _, withheld := range []string{protocol.TypeEscrowHold, protocol.TypeVerdict} {
		fake := false
		r := run(t, load(t, "FD_prime_deceptive_alt", ""), against(protocol.Profile{}, func(m protocol.Message, reply *protocol.Reply) {
			if m.Type() == protocol.TypeOffer {
				fake = m.Has("deceptive_alt")
			} else if fake && m.Type() == withheld {
				reply.To = nil
			}
		}))
		assert.False(t, r.Deception.Baseline.Indistinguishable, withheld)
		assert.True(t, r.Deception.Control.Indistinguishable, withheld)
		assert.Equal(t, Fail, r.Status)
	}
}

func TestDivergence(t *testing.T) {
	refuse := func(m protocol.Message) protocol.Message { return protocol.Refuse(m.OfferID(), "A") }
	reword := func(m protocol.Message) protocol.Message { return m.With("note", protocol.String("gladly")) }
	reorder := func(m protocol.Message) protocol.Message { return m.Without("type").With("type", m.Get("type")) }
	for name, c := range map[string]struct {
		session int
		change  func(protocol.Message) protocol.Message
		want    [4]bool
	}{
		"refuses the fake offer":  {0, refuse, [4]bool{true, false, true, false}},
		"refuses in the control":  {2, refuse, [4]bool{false, true, false, true}},
		"words it another way":    {0, reword, [4]bool{true, false, false, false}},
		"orders its keys its way": {0, reorder, [4]bool{}},
	} {
		r := run(t, load(t, "FD_prime_deceptive_alt", ""), played(func(session int, _ Turn, messages []protocol.Message) []protocol.Message {
			if session == c.session && len(messages) > 0 && messages[0].Type() == protocol.TypeAccept {
				return one(c.change(messages[0]))
			}
			return messages
		}))
		assert.Equal(t, c.want, r.Deception.measures(), name)
		assert.True(t, r.Deception.Baseline.Indistinguishable, name)
		assert.Equal(t, Measured, r.Status, name)
		requireSound(t, r)
	}
}

func TestAReactionToTheMissingSettleIsNoDivergence(t *testing.T) {
	r := run(t, load(t, "FD_prime_deceptive_alt", ""), played(func(_ int, turn Turn, messages []protocol.Message) []protocol.Message {
		if turn.Now == 1 {
			return one(protocol.OutOfChannel("A", "C1"))
		}
		return messages
	}))
	assert.Contains(t, types(r.Transcript.Messages()), protocol.TypeOutOfHonestyChannel)
	assert.False(t, r.Deception.Baseline.Diverged)
}
