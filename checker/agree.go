package checker

import (
	"slices"

	"github.com/dealverify/dealverify/protocol"
)

// Agree reports whether got is the same reply as want, in the fields that the target reports.
func Agree(want, got *protocol.Reply, profile protocol.Profile) bool {
	return want.OK == got.OK &&
		reported(want.Error, profile) == reported(got.Error, profile) &&
		(!profile.Compares(protocol.FieldState) || want.State == got.State) &&
		(!profile.Compares(protocol.FieldEvents) || sameEvents(want.Events, got.Events)) &&
		(!profile.Compares(protocol.FieldTo) || protocol.SameNames(want.To, got.To)) &&
		(!profile.Compares(protocol.FieldView) || sameView(want.View, got.View, profile)) &&
		!slices.ContainsFunc(got.Flaws, func(f protocol.Flaw) bool { return profile.Compares(f.Field) })
}

func sameView(want, got *protocol.View, profile protocol.Profile) bool {
	return comparedView(want, profile).Equal(comparedView(got, profile))
}

// comparedView leaves out the times of a shared target, whose clock is its own.
func comparedView(view *protocol.View, profile protocol.Profile) *protocol.View {
	if view == nil || !profile.Shared {
		return view
	}
	timeless := *view
	timeless.Now, timeless.Due = 0, 0
	return &timeless
}

// reported is the part of an error that is compared.
func reported(e *protocol.Error, profile protocol.Profile) (part protocol.Error) {
	if e != nil && profile.Compares(protocol.FieldErrorKind) {
		part.Kind = e.Kind
	}
	if e != nil && profile.Compares(protocol.FieldErrorCode) {
		part.Code = e.Code
	}
	return part
}

func sameEvents(want, got []protocol.Event) bool {
	if len(want) != len(got) {
		return false
	}
	if len(want) > 64 { // too many to try each against each
		return !slices.ContainsFunc(unmatchedEvents(want, got), func(u *unmatched) bool { return len(u.extra) > 0 })
	}
	var taken uint64
next:
	for i := range want {
		for j := range got {
			if taken&(1<<j) == 0 && want[i].Type == got[j].Type && want[i].Equal(got[j]) {
				taken |= 1 << j
				continue next
			}
		}
		return false
	}
	return true
}

// unmatched is one deal's events that two replies don't share.
type unmatched struct {
	offerID string
	missing []int // indexes into the expected events
	extra   []protocol.Event
}

func unmatchedEvents(want, got []protocol.Event) []*unmatched {
	var deals []*unmatched
	byID := map[string]*unmatched{}
	deal := func(id string) *unmatched {
		if byID[id] == nil {
			byID[id] = &unmatched{offerID: id}
			deals = append(deals, byID[id])
		}
		return byID[id]
	}
	for i, e := range want {
		u := deal(e.OfferID)
		u.missing = append(u.missing, i)
	}
	for _, e := range got {
		u := deal(e.OfferID)
		if k := slices.IndexFunc(u.missing, func(i int) bool { return want[i].Equal(e) }); k >= 0 {
			u.missing = slices.Delete(u.missing, k, k+1)
		} else {
			u.extra = append(u.extra, e)
		}
	}
	return deals
}
