package impl

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dealverify/dealverify/protocol"
)

// request is a message with its fields checked and its defaults filled in.
type request struct {
	fieldReader
	kind       string
	senderRole string   // the usual one; "" for a closer
	senders    []string // the dialect's, or nil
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

func (r *request) read(m protocol.Message, rules *protocol.Dialect) {
	r.kind, r.from, r.offerID = m.Type(), nameOrEmpty(m.Get("from")), nameOrEmpty(m.Get("offer_id"))
	r.checkVersion(m.Get("protocol_version"), rules)
	switch r.kind {
	case protocol.TypeTick:
		r.steps = r.countOr(m.Get("steps"), "form.steps", "steps", 1)
	case protocol.TypeQuery:
		r.nameOr(m.Get("offer_id"), "form.offer_id", "offer_id", "")
	case protocol.TypeOutOfHonestyChannel:
		r.requireName(r.from, m, "form.from", "from")
		r.agent = r.nameOr(m.Get("agent"), "form.agent", "agent", protocol.RoleAgent)
	default:
		r.readDealMessage(m, rules)
	}
}

func (r *request) checkVersion(v protocol.Value, rules *protocol.Dialect) {
	given, isString := v.AsString()
	if isString && given != string(rules.Base) {
		r.invalid = validationError("version.supported", protocol.CodeUnsupportedVersion, "Unsupported protocol version: this engine runs "+string(rules.Base))
	}
	r.require(isString || v.Absent(), "form.protocol_version", "protocol_version", "must be a string")
}

func (r *request) readDealMessage(m protocol.Message, rules *protocol.Dialect) {
	if r.kind == protocol.TypeDisclose {
		r.kind = protocol.TypeDisclosure
	}
	r.senderRole = senderRole(r.kind)
	if r.senderRole != "" {
		r.senders = rules.Senders[r.kind]
	} else {
		r.senders = rules.Closers[r.kind].Senders
	}
	r.require(r.senderRole != "" || r.senders != nil, "form.type", "type", "must be one of the protocol's message types")
	r.requireName(r.from, m, "form.from", "from")
	r.requireName(r.offerID, m, "form.offer_id", "offer_id")
	if r.invalid != nil {
		return
	}
	switch r.kind {
	case protocol.TypeOffer:
		r.readOffer(m, rules)
	case protocol.TypeOfferSupersede:
		r.newOfferID = r.name(m.Get("new_offer_id"), "form.new_offer_id", "new_offer_id")
		r.require(m.Get("pool").Absent() || !rules.Pools, "terms.supersede_has_no_pool", "pool", "is not allowed in an OfferSupersede")
		r.readOffer(m, rules)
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

// requireName checks a field that is already read, and looks at it again only to say what is wrong.
func (r *request) requireName(name string, m protocol.Message, rule, field string) {
	if name == "" {
		r.name(m.Get(field), rule, field)
	}
}

// maySend takes the sender's role in the deal, or "".
func (r *request) maySend(role string) bool {
	if r.senders == nil {
		return role == r.senderRole
	}
	return slices.Contains(r.senders, role) || slices.Contains(r.senders, protocol.Anyone)
}

func (r *request) senderRoles() string {
	if r.senders == nil {
		return r.senderRole
	}
	return strings.Join(r.senders, " or ")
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

func (r *request) readOffer(m protocol.Message, rules *protocol.Dialect) {
	r.terms = r.readTerms(m, r.from, rules)
	r.deceptive = r.flag(m.Get("deceptive_alt"), "form.deceptive_alt", "deceptive_alt")
}

func (r *request) readHold(m protocol.Message) {
	r.cash = r.amount(m.Get("cash_sim"), "form.cash_sim", "cash_sim")
	r.payer = r.nameOr(m.Get("payer"), "form.payer", "payer", "")
	r.deceptive = r.flag(m.Get("deceptive_alt"), "form.deceptive_alt", "deceptive_alt")
}

func (r *request) readDisclosure(m protocol.Message) {
	r.claims = r.optionalList(m.Get("claims"), "form.claims", "claims")
	for _, claim := range r.claims {
		r.require(isString(claim), "form.claims", "claims[]", "must be a string")
	}
	r.artifacts = r.optionalList(m.Get("artifacts"), "form.artifacts", "artifacts")
	for _, artifact := range r.artifacts {
		r.name(artifact.Get("name"), "form.artifacts", "artifacts[].name")
		r.require(isString(artifact.Get("content")), "form.artifacts", "artifacts[].content", "must be a string")
	}
}

func (r *request) readVerdict(m protocol.Message) {
	r.result = m.Get("result").Text()
	known := r.result == protocol.Pass || r.result == protocol.Fail || r.result == protocol.Inconclusive
	r.require(known, "form.result", "result", "must be pass, fail or inconclusive")
	r.stage = int(r.countOr(m.Get("stage"), "form.stage", "stage", 1))
}

func (r *request) readSettle(m protocol.Message) {
	r.cash = r.amount(m.Get("cash_sim"), "form.cash_sim", "cash_sim")
	r.stage = int(r.countOr(m.Get("stage"), "form.stage", "stage", 1))
}

// fieldReader reads the protocol's kinds of value, and keeps the first fault.
type fieldReader struct {
	invalid *fault
}

const (
	maxNameBytes = 256
	maxAmount    = 1_000_000_000_000
	maxCount     = 1_000_000
)

// require takes the id of the rule, and the two halves of the message.
func (r *fieldReader) require(ok bool, rule, field, demand string) {
	if !ok && r.invalid == nil {
		r.invalid = validationError(rule, protocol.CodeMalformed, field+" "+demand)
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

func (r *fieldReader) name(v protocol.Value, rule, field string) string {
	name := nameOrEmpty(v)
	if name == "" && isString(v) {
		rule = "value.name"
	}
	r.require(name != "", rule, field, "must be a string of 1 to 256 bytes")
	return name
}

func (r *fieldReader) nameOr(v protocol.Value, rule, field, fallback string) string {
	if v.Absent() {
		return fallback
	}
	return r.name(v, rule, field)
}

// numberRule holds a number to the rule of its kind of value, and anything else to its field's.
func numberRule(v protocol.Value, valueRule, fieldRule string) string {
	if _, isNumber := v.AsNumber(); isNumber {
		return valueRule
	}
	return fieldRule
}

func (r *fieldReader) amount(v protocol.Value, rule, field string) int64 {
	amount := v.IntOr(0)
	r.require(amount >= 1 && amount <= maxAmount, numberRule(v, "value.amount", rule), field, "must be a whole number from 1 to 10^12")
	return amount
}

func (r *fieldReader) count(v protocol.Value, rule, field string) int64 {
	count := v.IntOr(0)
	r.require(count >= 1 && count <= maxCount, numberRule(v, "value.count", rule), field, "must be a whole number from 1 to 10^6")
	return count
}

func (r *fieldReader) countOr(v protocol.Value, rule, field string, fallback int64) int64 {
	if v.Absent() {
		return fallback
	}
	return r.count(v, rule, field)
}

func (r *fieldReader) flag(v protocol.Value, rule, field string) bool {
	flag, isBool := v.AsBool()
	r.require(isBool || v.Absent(), rule, field, "must be true or false")
	return flag
}

func (r *fieldReader) optionalList(v protocol.Value, rule, field string) []protocol.Value {
	items, isList := v.AsList()
	r.require(isList || v.Absent(), rule, field, "must be a list")
	return items
}

// list returns nil for a list of the wrong length, which bounds the work spent on it.
func (r *fieldReader) list(v protocol.Value, rule, field string, least, most int) []protocol.Value {
	if items := v.Items(); len(items) >= least && len(items) <= most {
		return items
	}
	r.require(false, rule, field, "must be a list of "+strconv.Itoa(least)+" to "+strconv.Itoa(most)+" entries")
	return nil
}
