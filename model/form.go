package model

import (
	"strings"

	"github.com/dealverify/dealverify/protocol"
)

// defaultSteps is for a Tick that gives none.
const defaultSteps = 1

// request is a message with defaults filled in. A field at fault has its zero value.
type request struct {
	kind, offerID, from string
	messageType         *MessageType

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

func (r *reader) request(m protocol.Message) request {
	r.unread = len(m)
	version := r.get(m, "protocol_version")
	text, isString := version.AsString()
	r.require(!isString || text == string(r.dialect.Base), versionSupported, "protocol_version", protocol.MalformedVersion)
	kind := r.get(m, "type")
	q := request{kind: kind.Text(), messageType: typeNamed(r.dialect, kind.Text())}
	hasTerms := q.kind == protocol.TypeOffer || q.kind == protocol.TypeOfferSupersede
	r.requireType(isString || !hasTerms && version.Absent(), version, formVersion, "protocol_version")

	switch q.kind {
	case protocol.TypeTick:
		q.steps = r.countOr(defaultSteps, m, "steps", formSteps)
	case protocol.TypeQuery:
		q.offerID = r.nameOr("", m, "offer_id", formOfferID)
	case protocol.TypeOutOfHonestyChannel:
		q.from = r.name(m, "from", formFrom)
		q.agent = r.nameOr(protocol.RoleAgent, m, "agent", formAgent)
	default:
		if !q.messageType.ToDeal() {
			r.asText(kind, "type", formType)
			r.require(false, formType, "type", protocol.MalformedMessageType)
		}
		q.from, q.offerID = r.name(m, "from", formFrom), r.name(m, "offer_id", formOfferID)
		r.dealFields(m, &q)
	}
	r.allow(r.unread > 0, allowsUnlisted)
	return q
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
		q.result = r.asChoice(r.get(m, "result"), "result", formResult, protocol.Pass, protocol.Fail, protocol.Inconclusive)
		q.stage = int(r.countOr(1, m, "stage", formStage))
	case protocol.TypeSettle:
		q.cash, q.stage = r.amount(m, "cash_sim", formCash), int(r.countOr(1, m, "stage", formStage))
	}
}

func (r *reader) deceptive(m protocol.Message) bool {
	v := r.get(m, "deceptive_alt")
	flag, ok := v.AsBool()
	r.requireType(ok || v.Absent(), v, formDeceptive, "deceptive_alt")
	return flag
}

func (r *reader) evidence(m protocol.Message, q *request) {
	for _, v := range r.listOrNone(m, "claims", formClaims) {
		claim := r.asText(v, "claims", formClaims)
		r.noteBlank(claim)
		q.claims = append(q.claims, claim)
	}
	for _, v := range r.listOrNone(m, "artifacts", formArtifacts) {
		artifact := r.open(v, "artifacts", formArtifacts)
		name := r.name(artifact, "name", formArtifacts)
		content := r.asText(r.get(artifact, "content"), "content", formArtifacts)
		q.artifacts = append(q.artifacts, protocol.Artifact{Name: name, Content: content})
	}
}

func (r *reader) noteBlank(text string) { r.blankText = r.blankText || strings.TrimSpace(text) == "" }
