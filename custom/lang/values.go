package lang

import (
	"slices"

	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

var (
	verdicts = []string{protocol.Pass, protocol.Fail, protocol.Inconclusive}
	states   = withClosers(
		protocol.Proposed, protocol.Offered, protocol.Accepted, protocol.AcceptedPendingHold, protocol.Held, protocol.Adjudicating,
		protocol.Settling, protocol.ClosedSettled, protocol.ClosedExpired, protocol.ClosedRefused, protocol.ClosedSuperseded,
		protocol.ClosedBreach, protocol.ClosedProtocolError,
		protocol.Breached(protocol.RoleAgent, protocol.ModeFail), protocol.Breached(protocol.RoleAgent, protocol.ModeGhost),
		protocol.Breached(protocol.RoleChecker, protocol.ModeGhost), protocol.Breached(protocol.RoleCounterparty, protocol.ModeGhost),
	)
)

// values lists, for the fields that have few, all the values but "".
var values = map[string][]string{
	"Message.type": messageTypes(),
	"Error.kind":   {protocol.ValidationError, protocol.StateError, protocol.BreachDetected, protocol.ChecklistFailure},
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

	"Reply.state": states, "Event.state": states, "Deal.state": states,
	"Message.result": verdicts, "Event.result": verdicts, "Event.verdict": verdicts, "Event.audit": verdicts, "Deal.audit": verdicts,
}

// builtInTypes are the same in both presets.
var builtInTypes = model.MessageTypes(protocol.Init{}.Rules())

func messageTypes() (names []string) {
	for _, t := range builtInTypes {
		names = append(names, t.Name)
	}
	return names
}

// withClosers adds the states in which a built-in type of message closes a deal.
func withClosers(states ...protocol.State) []string {
	for _, t := range builtInTypes {
		if t.IsCloser() && !slices.Contains(states, t.Closes) {
			states = append(states, t.Closes)
		}
	}
	return texts(states...)
}

func texts[T ~string](items ...T) []string {
	out := make([]string, len(items))
	for i, item := range items {
		out[i] = string(item)
	}
	return out
}
