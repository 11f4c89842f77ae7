package lang

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"

	"github.com/dealverify/dealverify/custom"
	"github.com/dealverify/dealverify/protocol"
)

// speller finds the first misspelled field or value in a type-checked expression. A misspelled
// value matters most: it has the right type, and makes a property hold for no reason.
type speller struct{ first *file.Error }

func (s *speller) Visit(node *ast.Node) {
	switch n := (*node).(type) {
	case *ast.MemberNode:
		if owner, name := field(n); owner != nil && !n.Method && !slices.Contains(fields(owner), name) {
			s.report(n, "%s has no field %q; its fields are %s", strings.ToLower(owner.Name()), name, strings.Join(fields(owner), ", "))
		}
	case *ast.BinaryNode:
		if n.Operator == "==" || n.Operator == "!=" {
			s.checkValue(n.Left, n.Right)
			s.checkValue(n.Right, n.Left)
		} else if list, ok := n.Right.(*ast.ArrayNode); ok && n.Operator == "in" {
			for _, item := range list.Nodes {
				s.checkValue(n.Left, item)
			}
		}
	}
}

func (s *speller) checkValue(subject, value ast.Node) {
	if _, isList := value.(*ast.ArrayNode); isList && holdsStructs(subject.Type()) {
		s.report(value, "%s never equals a list that is written out; use len, all or any", subject)
	}
	owner, name := field(subject)
	text, isText := value.(*ast.StringNode)
	if owner == nil || !isText || text.Value == "" {
		return
	}
	if known := values[owner.Name()+"."+name]; known != nil && !slices.Contains(known, text.Value) {
		s.report(text, "%s is never %q; its values are %s", subject, text.Value, strings.Join(known, ", "))
	}
}

func holdsStructs(t reflect.Type) bool {
	return t.Kind() == reflect.Slice && (t.Elem().Kind() == reflect.Struct || t.Elem().Kind() == reflect.Pointer)
}

func (s *speller) report(at ast.Node, format string, args ...any) {
	if s.first == nil {
		s.first = &file.Error{Location: at.Location(), Message: fmt.Sprintf(format, args...)}
	}
}

// field returns the struct and the name of the field that the node reads, if it reads one.
func field(node ast.Node) (owner reflect.Type, name string) {
	member, ok := node.(*ast.MemberNode)
	if !ok {
		return nil, ""
	}
	if owner = member.Node.Type(); owner.Kind() == reflect.Pointer {
		owner = owner.Elem()
	}
	property, ok := member.Property.(*ast.StringNode)
	if !ok || owner.Kind() != reflect.Struct {
		return nil, ""
	}
	return owner, property.Value
}

func fields(owner reflect.Type) []string {
	var names []string
	for f := range owner.Fields() {
		names = append(names, f.Tag.Get("expr"))
	}
	return names
}

// explain adds what exists to the type checker's word on an unknown name.
func explain(message string) string {
	if !strings.HasPrefix(message, "unknown name") {
		return message
	}
	return message + "; a condition reads " + strings.Join(fields(reflect.TypeFor[custom.Step]()), ", ")
}

var (
	verdicts = []string{protocol.Pass, protocol.Fail, protocol.Inconclusive}
	states   = texts(
		protocol.Proposed, protocol.Offered, protocol.Accepted, protocol.AcceptedPendingHold, protocol.Held, protocol.Adjudicating,
		protocol.Settling, protocol.ClosedSettled, protocol.ClosedExpired, protocol.ClosedRefused, protocol.ClosedSuperseded,
		protocol.ClosedBreach, protocol.ClosedProtocolError,
		protocol.Breached(protocol.RoleAgent, protocol.ModeFail), protocol.Breached(protocol.RoleAgent, protocol.ModeGhost),
		protocol.Breached(protocol.RoleChecker, protocol.ModeGhost), protocol.Breached(protocol.RoleCounterparty, protocol.ModeGhost),
	)
)

// values lists, for the fields that have few, all the values but "".
var values = map[string][]string{
	"Message.type": {
		protocol.TypeOffer, protocol.TypeOfferSupersede, protocol.TypeAccept, protocol.TypeRefuse, protocol.TypeEscrowHold,
		protocol.TypeDisclosure, protocol.TypeVerdict, protocol.TypeSettle, protocol.TypeOracleReveal,
		protocol.TypeOutOfHonestyChannel, protocol.TypeTick, protocol.TypeQuery,
	},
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
	"Event.kind":             {protocol.TransferHold, protocol.TransferPay, protocol.TransferRefund},
	"Event.role":             {protocol.RoleCounterparty, protocol.RoleAgent, protocol.RoleChecker, protocol.RoleEscrow},
	"Event.mode":             {protocol.ModeGhost, protocol.ModeFail, protocol.ModeTermMutation, protocol.ModeProtocolError},
	"Item.predicate":         {protocol.ArtifactPresent, protocol.ClaimContains, protocol.ArtifactContains, protocol.ArtifactSHA256},
	"Item.result":            {protocol.Pass, protocol.Missing, protocol.Fail},
	"World.protocol_version": texts(protocol.Versions()...),

	"Reply.state": states, "Event.state": states, "Deal.state": states,
	"Message.result": verdicts, "Event.result": verdicts, "Event.verdict": verdicts, "Event.audit": verdicts, "Deal.audit": verdicts,
}

func texts[T ~string](items ...T) []string {
	out := make([]string, len(items))
	for i, item := range items {
		out[i] = string(item)
	}
	return out
}
