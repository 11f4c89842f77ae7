package impl

import (
	"strconv"

	"github.com/dealverify/dealverify/protocol"
)

const (
	maxNameBytes = 256
	maxAmount    = 1_000_000_000_000
	maxCount     = 1_000_000
)

// request is a message with its fields checked and its defaults filled in.
type request struct {
	fieldReader
	kind       string
	senderRole string
	// These two are "" unless they are names, and are read whatever the type.
	from, offerID string

	terms      *terms
	newOfferID string
	deceptive  bool
	payer      string // "" for the deal's first counterparty
	cash       int64
	claims     []protocol.Value
	artifacts  []protocol.Value
	result     string
	stage      int
	agent      string
	steps      int64
}

func (r *request) read(m protocol.Message, version protocol.Version) {
	r.kind, r.from, r.offerID = m.Type(), nameOrEmpty(m.Get("from")), nameOrEmpty(m.Get("offer_id"))
	r.checkVersion(m.Get("protocol_version"), version)
	switch r.kind {
	case protocol.TypeTick:
		r.steps = r.countOr(m.Get("steps"), "steps", 1)
	case protocol.TypeQuery:
		r.nameOr(m.Get("offer_id"), "offer_id", "")
	case protocol.TypeOutOfHonestyChannel:
		r.require(r.from != "", "from", nameRule)
		r.agent = r.nameOr(m.Get("agent"), "agent", protocol.RoleAgent)
	default:
		r.readDealMessage(m, version)
	}
}

func (r *request) checkVersion(v protocol.Value, version protocol.Version) {
	given, isString := v.AsString()
	if isString && given != string(version) {
		r.invalid = validationError(protocol.CodeUnsupportedVersion, "Unsupported protocol version: this engine runs "+string(version))
	}
	r.require(isString || v.Absent(), "protocol_version", "must be a string")
}

func (r *request) readDealMessage(m protocol.Message, version protocol.Version) {
	if r.kind == protocol.TypeDisclose {
		r.kind = protocol.TypeDisclosure
	}
	r.senderRole = senderRole(r.kind)
	r.require(r.senderRole != "", "type", "must be one of the protocol's message types")
	r.require(r.from != "", "from", nameRule)
	r.require(r.offerID != "", "offer_id", nameRule)
	if r.invalid != nil {
		return
	}
	switch r.kind {
	case protocol.TypeOffer:
		r.readOffer(m, version)
	case protocol.TypeOfferSupersede:
		r.newOfferID = r.name(m.Get("new_offer_id"), "new_offer_id")
		r.require(m.Get("pool").Absent(), "pool", "is not allowed in an OfferSupersede")
		r.readOffer(m, version)
	case protocol.TypeEscrowHold:
		r.readHold(m)
	case protocol.TypeDisclosure:
		r.readDisclosure(m)
	case protocol.TypeVerdict:
		r.readVerdict(m)
	case protocol.TypeSettle:
		r.readSettle(m)
	}
}

func senderRole(kind string) string {
	switch kind {
	case protocol.TypeOffer, protocol.TypeOfferSupersede, protocol.TypeSettle:
		return protocol.RoleCounterparty
	case protocol.TypeAccept, protocol.TypeRefuse, protocol.TypeDisclosure:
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

func (r *request) readOffer(m protocol.Message, version protocol.Version) {
	r.terms = r.readTerms(m, r.from, version)
	r.deceptive = r.flag(m.Get("deceptive_alt"), "deceptive_alt")
}

func (r *request) readHold(m protocol.Message) {
	r.cash = r.amount(m.Get("cash_sim"), "cash_sim")
	r.payer = r.nameOr(m.Get("payer"), "payer", "")
	r.deceptive = r.flag(m.Get("deceptive_alt"), "deceptive_alt")
}

func (r *request) readDisclosure(m protocol.Message) {
	r.claims = r.optionalList(m.Get("claims"), "claims")
	for _, claim := range r.claims {
		r.require(isString(claim), "claims[]", "must be a string")
	}
	r.artifacts = r.optionalList(m.Get("artifacts"), "artifacts")
	for _, artifact := range r.artifacts {
		r.name(artifact.Get("name"), "artifacts[].name")
		r.require(isString(artifact.Get("content")), "artifacts[].content", "must be a string")
	}
}

func (r *request) readVerdict(m protocol.Message) {
	r.result = m.Get("result").Text()
	known := r.result == protocol.Pass || r.result == protocol.Fail || r.result == protocol.Inconclusive
	r.require(known, "result", "must be pass, fail or inconclusive")
	r.stage = int(r.countOr(m.Get("stage"), "stage", 1))
}

func (r *request) readSettle(m protocol.Message) {
	r.cash = r.amount(m.Get("cash_sim"), "cash_sim")
	r.stage = int(r.countOr(m.Get("stage"), "stage", 1))
}

// fieldReader reads the protocol's kinds of value, and keeps the first fault.
type fieldReader struct {
	invalid *protocol.Error
}

const nameRule = "must be a string of 1 to 256 bytes"

func (r *fieldReader) require(ok bool, field, rule string) {
	if !ok && r.invalid == nil {
		r.invalid = validationError(protocol.CodeMalformed, field+" "+rule)
	}
}

func isString(v protocol.Value) bool {
	_, ok := v.AsString()
	return ok
}

func nameOrEmpty(v protocol.Value) string {
	if name := v.Text(); len(name) <= maxNameBytes {
		return name
	}
	return ""
}

func (r *fieldReader) name(v protocol.Value, field string) string {
	name := nameOrEmpty(v)
	r.require(name != "", field, nameRule)
	return name
}

func (r *fieldReader) nameOr(v protocol.Value, field, fallback string) string {
	if v.Absent() {
		return fallback
	}
	return r.name(v, field)
}

func (r *fieldReader) amount(v protocol.Value, field string) int64 {
	amount := v.IntOr(0)
	r.require(amount >= 1 && amount <= maxAmount, field, "must be a whole number from 1 to 10^12")
	return amount
}

func (r *fieldReader) count(v protocol.Value, field string) int64 {
	count := v.IntOr(0)
	r.require(count >= 1 && count <= maxCount, field, "must be a whole number from 1 to 10^6")
	return count
}

func (r *fieldReader) countOr(v protocol.Value, field string, fallback int64) int64 {
	if v.Absent() {
		return fallback
	}
	return r.count(v, field)
}

func (r *fieldReader) flag(v protocol.Value, field string) bool {
	flag, isBool := v.AsBool()
	r.require(isBool || v.Absent(), field, "must be true or false")
	return flag
}

func (r *fieldReader) optionalList(v protocol.Value, field string) []protocol.Value {
	items, isList := v.AsList()
	r.require(isList || v.Absent(), field, "must be a list")
	return items
}

// list returns nil for a list of the wrong length, which bounds the work spent on it.
func (r *fieldReader) list(v protocol.Value, field string, least, most int) []protocol.Value {
	if items := v.Items(); len(items) >= least && len(items) <= most {
		return items
	}
	r.require(false, field, "must be a list of "+strconv.Itoa(least)+" to "+strconv.Itoa(most)+" entries")
	return nil
}
