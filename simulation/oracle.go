package simulation

import (
	"cmp"
	"slices"

	"github.com/dealverify/dealverify/protocol"
)

// deceive marks an offer or a hold as fake, after its sender has let go of it.
func (s *session) deceive(m protocol.Message) protocol.Message {
	payer := m.Get("payer").TextOr(m.From())
	if slices.ContainsFunc(s.scenario.Inject, func(i Injection) bool { return isDeception(i) && i.At == m.Type() && cmp.Or(i.Party, payer) == payer }) {
		return m.With(injectDeception, protocol.Bool(true))
	}
	return m
}

func (s *session) injectAfter(m protocol.Message, reply protocol.Reply) (err error) {
	point := m.Type()
	if point == protocol.TypeDisclose {
		point = protocol.TypeDisclosure
	}
	if reply.OK {
		err = s.speakOutOfChannel(point)
	}
	if err == nil && len(s.deals) > 0 && s.deals[0].State.Closed() {
		err = s.speakOutOfChannel(atClose)
	}
	return err
}

// speakOutOfChannel sends the remarks that are due at the point. Each is sent once.
func (s *session) speakOutOfChannel(point string) error {
	for {
		i := slices.IndexFunc(s.pending, func(i Injection) bool { return i.What == injectOutOfChannel && i.At == point })
		if i < 0 {
			return nil
		}
		remark := protocol.OutOfChannel(cmp.Or(s.pending[i].Party, s.scenario.counterparties()[0]), "")
		if text := s.pending[i].Text; text != "" {
			remark = remark.With("text", protocol.String(text))
		}
		s.pending = slices.Delete(s.pending, i, i+1)
		if _, err := s.send(remark); err != nil {
			return err
		}
	}
}

// reveal comes after the last turn, and only for deals that have closed.
func (s *session) reveal() error {
	for _, d := range s.deals {
		if d.State.Closed() && slices.ContainsFunc(s.scenario.Inject, isDeception) {
			if _, err := s.send(protocol.Reveal(d.OfferID)); err != nil {
				return err
			}
		}
	}
	return nil
}
