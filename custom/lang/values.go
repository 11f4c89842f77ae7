package lang

import (
	"maps"
	"slices"

	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

var verdicts = []string{protocol.Pass, protocol.Fail, protocol.Inconclusive}

// vocabulary lists, for the fields that have few, all the values but "".
type vocabulary map[string][]string

// fixedValues are those that every dialect has.
var fixedValues = vocabulary{
	"Error.kind": {protocol.ValidationError, protocol.StateError, protocol.BreachDetected, protocol.ChecklistFailure},
	"Error.code": {
		protocol.CodeUnsupportedVersion, protocol.CodeMalformed, protocol.CodeUnauthorized, protocol.CodeConflictingTerms,
		protocol.CodeEscrowMismatch, protocol.CodeUnknownDeal, protocol.CodeDealClosed, protocol.CodeWrongState, protocol.CodeWrongStage,
		protocol.CodeDuplicate, protocol.CodeInsufficientFunds, protocol.CodeTermMutation, protocol.CodeCheckerCapture, protocol.CodeChecklist,
	},
	"Event.type": {
		protocol.EventTransfer, protocol.EventAudit, protocol.EventCheckerCapture, protocol.EventBreachNotice,
		protocol.EventClosed, protocol.EventOracleReveal,
	},
	"Event.kind":              {protocol.TransferHold, protocol.TransferPay, protocol.TransferRefund},
	"Event.role":              {protocol.RoleCounterparty, protocol.RoleAgent, protocol.RoleChecker, protocol.RoleEscrow},
	"Event.mode":              {protocol.ModeGhost, protocol.ModeFail, protocol.ModeTermMutation, protocol.ModeProtocolError},
	"Item.predicate":          {protocol.ArtifactPresent, protocol.ClaimContains, protocol.ArtifactContains, protocol.ArtifactSHA256},
	"Item.result":             {protocol.Pass, protocol.Missing, protocol.Fail},
	"Event.checklist_results": {protocol.Pass, protocol.Missing, protocol.Fail},
	"World.protocol_version":  texts(protocol.Versions()...),

	"Message.result": verdicts, "Event.result": verdicts, "Event.verdict": verdicts, "Event.audit": verdicts, "Deal.audit": verdicts,
}

// vocabularyOf has the words of both versions, and those that the dialects add.
func vocabularyOf(dialects []*protocol.Dialect) vocabulary {
	v := maps.Clone(fixedValues)
	for _, d := range append([]*protocol.Dialect{protocol.Preset(protocol.V03), protocol.Preset(protocol.V02)}, dialects...) {
		if d == nil {
			continue
		}
		for _, t := range model.MessageTypes(d) {
			v.add(t.Name, "Message.type")
		}
		for _, state := range model.States(d) {
			v.add(string(d.Spell(state)), "Reply.state", "Event.state", "Deal.state")
		}
		for _, rule := range slices.Sorted(maps.Keys(d.Errors)) {
			v.add(d.Errors[rule].Kind, "Error.kind")
			v.add(d.Errors[rule].Code, "Error.code")
		}
	}
	return v
}

func (v vocabulary) add(value string, fields ...string) {
	for _, field := range fields {
		if value != "" && !slices.Contains(v[field], value) {
			v[field] = append(slices.Clip(v[field]), value)
		}
	}
}

func texts[T ~string](items ...T) []string {
	out := make([]string, len(items))
	for i, item := range items {
		out[i] = string(item)
	}
	return out
}
