package protocol

import (
	"fmt"
	"slices"
)

// ReplyField is a part of a reply that a target may leave out of the comparison.
type ReplyField string

// The parts of a reply, besides ok.
const (
	FieldState     ReplyField = "state"
	FieldErrorKind ReplyField = "error.kind"
	FieldErrorCode ReplyField = "error.code"
	FieldEvents    ReplyField = "events"
	FieldTo        ReplyField = "to"
	FieldView      ReplyField = "view"
)

var replyFields = []ReplyField{FieldState, FieldErrorKind, FieldErrorCode, FieldEvents, FieldTo, FieldView}

// Profile is a target's answer to Init. The zero Profile asks for the whole test.
type Profile struct {
	Reports []ReplyField // the fields to compare besides ok; nil means all
	Omits   []Feature    // the features never to generate

	Name, Version, Language string // for reports

	// Shared says that others use the target, and that its clock runs by itself. No target says so: its user does.
	Shared bool
	// ExtraSteps is how much longer than in the transcript every deadline was, as a shared target got it.
	ExtraSteps int64
}

// Compares reports whether the target reports the field.
func (p Profile) Compares(field ReplyField) bool {
	return p.Reports == nil || slices.Contains(p.Reports, field)
}

// Unreported lists the reply fields that are not compared.
func (p Profile) Unreported() []ReplyField {
	return slices.DeleteFunc(slices.Clone(replyFields), p.Compares)
}

// Lacks reports whether the target omits the feature, or the whole of which it is a part.
func (p Profile) Lacks(feature Feature) bool {
	return slices.Contains(p.Omits, feature) || slices.Contains(p.Omits, feature.whole())
}

// Common narrows the profile to the fields that the other reports too, and adds what the other omits.
func (p Profile) Common(other Profile) Profile {
	if other.Reports != nil {
		unshared := func(f ReplyField) bool { return !p.Compares(f) || !other.Compares(f) }
		p.Reports = slices.DeleteFunc(slices.Clone(replyFields), unshared)
	}
	p.Omits = slices.Concat(p.Omits, slices.DeleteFunc(slices.Clone(other.Omits), p.Lacks))
	p.Shared, p.ExtraSteps = p.Shared || other.Shared, max(p.ExtraSteps, other.ExtraSteps)
	return p
}

// Excludes returns an omitted feature that the message uses, or "". rejection is
// the error that the rules give the message, if any. It does not see the features that only the
// model can tell, such as the parts of malformed; the model's Outcome.Omitted sees them all.
func (p Profile) Excludes(m Message, rejection *Error) Feature {
	for _, feature := range p.Omits {
		if feature.usedBy(m, rejection) {
			return feature
		}
	}
	return ""
}

// Object returns the fields that the profile adds to an Init's reply.
func (p Profile) Object() Object {
	var o Object
	if p.Reports != nil {
		o.add("reports", listOf(p.Reports, func(f ReplyField) Value { return String(string(f)) }))
	}
	o.add("omits", optionalList(p.Omits, func(f Feature) Value { return String(string(f)) }))
	o.add("name", optional(p.Name, String))
	o.add("version", optional(p.Version, String))
	o.add("language", optional(p.Language, String))
	return o
}

// ReadProfile reads the profile in a reply to Init. A misspelled entry is an
// error, since ignoring it would test something other than what was asked.
func ReadProfile(o Object) (Profile, error) {
	reports, err := choices(o, "reports", replyFields, nil)
	if err != nil {
		return Profile{}, err
	}
	omits, err := choices(o, "omits", features, Feature.IsRule)
	if err != nil {
		return Profile{}, err
	}
	return Profile{Reports: reports, Omits: omits, Name: o.Get("name").Text(), Version: o.Get("version").Text(), Language: o.Get("language").Text()}, nil
}

// choices reads a list of valid words. isOpen, unless it is nil, allows more.
func choices[T ~string](o Object, key string, valid []T, isOpen func(T) bool) ([]T, error) {
	if o.Get(key).Absent() {
		return nil, nil
	}
	items, ok := o.Get(key).AsList()
	if !ok {
		return nil, fmt.Errorf("%s is %s, not a list of any of %v", key, o.Get(key), valid)
	}
	chosen := make([]T, len(items))
	for i, item := range items {
		chosen[i] = T(item.Text())
		if !slices.Contains(valid, chosen[i]) && (isOpen == nil || !isOpen(chosen[i])) {
			return nil, fmt.Errorf("%s lists %s, which is not one of %v", key, item, valid)
		}
	}
	return chosen, nil
}
