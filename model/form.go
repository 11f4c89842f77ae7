package model

import (
	"math"

	"github.com/dealverify/dealverify/protocol"
)

const (
	maxNameBytes = 256
	maxAmount    = 1e12
	maxCount     = 1e6
)

// Past these sizes a value is unusual enough to be the first suspect when an engine refuses it.
const (
	usualNameBytes = 32
	usualNumber    = 10_000
	usualListSize  = 8
)

// request is a well-formed message, with defaults filled in.
type request struct {
	kind, offerID, from string

	terms      *protocol.Terms
	newOfferID string
	deceptive  bool
	payer      string // "" for the first counterparty
	cash       int64
	claims     []string
	artifacts  []protocol.Artifact
	result     string
	stage      int
	agent      string
	steps      int64
}

// reader checks a message's form. It reads on after a fault and keeps the first.
type reader struct {
	version protocol.Version
	broken  *Rule
	field   string // the field that broke it
	allowed RuleSet
	unread  int // fields of the objects opened so far that nothing has read
}

func (r *reader) request(m protocol.Message) request {
	r.unread = len(m)
	version, isString := r.get(m, "protocol_version").AsString()
	r.require(!isString || version == string(r.version), versionSupported, "protocol_version")
	q := request{kind: r.get(m, "type").Text()}
	hasTerms := q.kind == protocol.TypeOffer || q.kind == protocol.TypeOfferSupersede
	r.require(isString || !hasTerms && m.Get("protocol_version").Absent(), formVersion, "protocol_version")

	switch q.kind {
	case protocol.TypeTick:
		q.steps = r.countOr(1, m, "steps", formSteps)
	case protocol.TypeQuery:
		q.offerID = r.nameOr("", m, "offer_id", formOfferID)
	case protocol.TypeOutOfHonestyChannel:
		q.from = r.name(m, "from", formFrom)
		q.agent = r.nameOr(protocol.RoleAgent, m, "agent", formAgent)
	default:
		r.require(senderOf(q.kind) != "", formType, "type")
		q.from, q.offerID = r.name(m, "from", formFrom), r.name(m, "offer_id", formOfferID)
		r.dealFields(m, &q)
	}
	r.allow(r.unread > 0, allowsUnlisted)
	return q
}

// senderOf is the role that sends a type of message to a deal, or "" for any other type.
func senderOf(kind string) string {
	switch kind {
	case protocol.TypeOffer, protocol.TypeOfferSupersede, protocol.TypeSettle:
		return protocol.RoleCounterparty
	case protocol.TypeAccept, protocol.TypeRefuse, protocol.TypeDisclosure, protocol.TypeDisclose:
		return protocol.RoleAgent
	case protocol.TypeEscrowHold:
		return protocol.RoleEscrow
	case protocol.TypeVerdict:
		return protocol.RoleChecker
	case protocol.TypeOracleReveal:
		return protocol.Oracle
	}
	return ""
}

func (r *reader) dealFields(m protocol.Message, q *request) {
	switch q.kind {
	case protocol.TypeOffer:
		q.terms, q.deceptive = r.terms(m, q), r.deceptive(m)
	case protocol.TypeOfferSupersede:
		q.newOfferID = r.name(m, "new_offer_id", formNewOfferID)
		q.terms, q.deceptive = r.terms(m, q), r.deceptive(m)
	case protocol.TypeEscrowHold:
		q.cash, q.payer = r.amount(m, "cash_sim", formCash), r.nameOr("", m, "payer", formPayer)
		q.deceptive = r.deceptive(m)
	case protocol.TypeDisclosure, protocol.TypeDisclose:
		r.allow(q.kind == protocol.TypeDisclose, allowsDisclose)
		r.evidence(m, q)
	case protocol.TypeVerdict:
		q.result = r.get(m, "result").Text()
		r.require(q.result == protocol.Pass || q.result == protocol.Fail || q.result == protocol.Inconclusive, formResult, "result")
		q.stage = int(r.countOr(1, m, "stage", formStage))
	case protocol.TypeSettle:
		q.cash, q.stage = r.amount(m, "cash_sim", formCash), int(r.countOr(1, m, "stage", formStage))
	}
}

func (r *reader) deceptive(m protocol.Message) bool {
	v := r.get(m, "deceptive_alt")
	flag, ok := v.AsBool()
	r.require(ok || v.Absent(), formDeceptive, "deceptive_alt")
	return flag
}

func (r *reader) evidence(m protocol.Message, q *request) {
	for _, v := range r.listOrNone(m, "claims", formClaims) {
		claim, ok := v.AsString()
		r.require(ok, formClaims, "claims")
		q.claims = append(q.claims, claim)
	}
	for _, v := range r.listOrNone(m, "artifacts", formArtifacts) {
		artifact := r.open(v, "artifacts", formArtifacts)
		name := r.name(artifact, "name", formArtifacts)
		content, ok := r.get(artifact, "content").AsString()
		r.require(ok, formArtifacts, "content")
		q.artifacts = append(q.artifacts, protocol.Artifact{Name: name, Content: content})
	}
}

func (r *reader) require(ok bool, rule *Rule, field string) {
	if !ok && r.broken == nil {
		r.broken, r.field = rule, field
	}
}

func (r *reader) allow(unusual bool, rule *Rule) {
	if unusual {
		r.allowed.Add(rule)
	}
}

// get reads a listed field. Each is read once, so that what is left over is unlisted.
func (r *reader) get(o protocol.Object, key string) protocol.Value {
	for _, field := range o {
		if field.Key == key {
			r.unread--
			r.allow(field.Value.Absent(), allowsNull)
			return field.Value
		}
	}
	return protocol.Value{}
}

func (r *reader) open(v protocol.Value, field string, rule *Rule) protocol.Object {
	o, ok := v.AsObject()
	r.require(ok, rule, field)
	r.unread += len(o)
	return o
}

func (r *reader) listOrNone(o protocol.Object, key string, rule *Rule) []protocol.Value {
	v := r.get(o, key)
	items, ok := v.AsList()
	r.require(ok || v.Absent(), rule, key)
	return items
}

func (r *reader) name(o protocol.Object, key string, rule *Rule) string {
	return r.asName(r.get(o, key), key, rule)
}

func (r *reader) nameOr(fallback string, o protocol.Object, key string, rule *Rule) string {
	if v := r.get(o, key); !v.Absent() {
		return r.asName(v, key, rule)
	}
	return fallback
}

func (r *reader) asName(v protocol.Value, field string, rule *Rule) string {
	s, ok := v.AsString()
	r.require(ok, rule, field)
	r.require(isName(s), valueName, field)
	r.allow(!isUsualName(s), allowsAnyName)
	return s
}

func isName(s string) bool { return len(s) >= 1 && len(s) <= maxNameBytes }

func isUsualName(s string) bool {
	for i := range len(s) {
		if c := s[i]; c <= ' ' || c > '~' {
			return false
		}
	}
	return len(s) <= usualNameBytes
}

func (r *reader) amount(o protocol.Object, key string, rule *Rule) int64 {
	return r.asWhole(r.get(o, key), key, rule, valueAmount, maxAmount)
}

func (r *reader) count(o protocol.Object, key string, rule *Rule) int64 {
	return r.asWhole(r.get(o, key), key, rule, valueCount, maxCount)
}

func (r *reader) countOr(fallback int64, o protocol.Object, key string, rule *Rule) int64 {
	if v := r.get(o, key); !v.Absent() {
		return r.asWhole(v, key, rule, valueCount, maxCount)
	}
	return fallback
}

func (r *reader) asWhole(v protocol.Value, field string, rule, rangeRule *Rule, limit float64) int64 {
	n, ok := v.AsNumber()
	r.require(ok, rule, field)
	inRange := n >= 1 && n <= limit && n == math.Trunc(n)
	if r.require(inRange, rangeRule, field); !inRange {
		return 0
	}
	r.allow(!v.Equal(protocol.Int(int64(n))), allowsFloat)
	r.allow(n > usualNumber, allowsBigNumber)
	return int64(n)
}
