package protocol

import "strings"

// Reply is an engine's answer to one message. An empty list or map equals an absent one.
type Reply struct {
	OK     bool
	State  State // "" when the message names no deal
	Error  *Error
	Events []Event
	To     []string
	View   *View

	// Wire is the reply as it was written, if it was read from JSON. It is what
	// gets saved, so clear it if you change the fields above.
	Wire Object
	// Flaws are the parts of Wire that the fields above can't hold.
	Flaws []Flaw
	// Delivery is set by a [Service]. It is never compared.
	Delivery *Delivery
}

// Flaw is a part of a reply that has the wrong JSON type, or is required and missing.
type Flaw struct {
	Field  ReplyField
	Detail string
}

// State is the state of a deal.
type State string

// The states of a deal. [Breached] gives the states in which v0.2 closes a breach.
const (
	Proposed            State = "Proposed"
	Offered             State = "Offered"
	Accepted            State = "Accepted"            // v0.3
	AcceptedPendingHold State = "AcceptedPendingHold" // v0.2
	Held                State = "Held"
	Adjudicating        State = "Adjudicating"
	Settling            State = "Settling"
	ClosedSettled       State = "Closed:settled"
	ClosedExpired       State = "Closed:expired"
	ClosedRefused       State = "Closed:refused"
	ClosedSuperseded    State = "Closed:superseded"
	ClosedBreach        State = "Closed:breach"         // v0.3
	ClosedProtocolError State = "Closed:protocol_error" // v0.2
)

// Breached spells a v0.2 breach, such as Closed:breached(A:ghost).
func Breached(role, mode string) State { return State("Closed:breached(" + role + ":" + mode + ")") }

// Closed reports whether the state is one of the closed states.
func (s State) Closed() bool { return strings.HasPrefix(string(s), "Closed") }

// Error says why a message was rejected, or that a disclosure fell short.
type Error struct {
	Kind    string `json:"kind"`
	Code    string `json:"code"`
	Message string `json:"message,omitempty"` // for people; never compared
}

// The kinds of error.
const (
	ValidationError  = "ValidationError"
	StateError       = "StateError"
	BreachDetected   = "BreachDetected"
	ChecklistFailure = "ChecklistFailure"
)

// The codes of errors.
const (
	CodeUnsupportedVersion = "unsupported_version"
	CodeMalformed          = "malformed"
	CodeUnauthorized       = "unauthorized"
	CodeConflictingTerms   = "conflicting_terms"
	CodeEscrowMismatch     = "escrow_mismatch"
	CodeUnknownDeal        = "unknown_deal"
	CodeDealClosed         = "deal_closed"
	CodeWrongState         = "wrong_state"
	CodeWrongStage         = "wrong_stage"
	CodeDuplicate          = "duplicate"
	CodeInsufficientFunds  = "insufficient_funds"
	CodeTermMutation       = "term_mutation"
	CodeCheckerCapture     = "checker_capture"
	CodeChecklist          = "checklist"
)

// Event is something that happened to a deal. Its type decides which fields count.
type Event struct {
	Type    string
	OfferID string

	Kind, Payer string // Transfer
	Cash        int64  // Transfer

	Result           string            // Audit
	ChecklistResults map[string]string // Audit

	Verdict, Audit string // CheckerCapture

	Role, Mode string   // BreachNotice
	Parties    []string // BreachNotice

	State State // Closed

	Deceptive bool  // OracleReveal
	Unbacked  int64 // OracleReveal
}

// The types of event.
const (
	EventTransfer       = "Transfer"
	EventAudit          = "Audit"
	EventCheckerCapture = "CheckerCapture"
	EventBreachNotice   = "BreachNotice"
	EventClosed         = "Closed"
	EventOracleReveal   = "OracleReveal"
)

// The kinds of Transfer.
const (
	TransferHold   = "hold"
	TransferPay    = "pay"
	TransferRefund = "refund"
)

// The roles in a deal. The last three are also the default names of their holders.
const (
	RoleCounterparty = "C"
	RoleAgent        = "A"
	RoleChecker      = "K"
	RoleEscrow       = "E"
)

// The modes of a BreachNotice.
const (
	ModeGhost         = "ghost"
	ModeFail          = "fail"
	ModeTermMutation  = "term_mutation"
	ModeProtocolError = "protocol_error"
)

// View answers a Query: the ledger if Stages is 0, and otherwise one deal.
type View struct {
	Now int64
	Net map[string]int64

	Checklist []string
	Stages    int
	Held      map[string]int64
	Paid      int64
	Stage     int   // 0 once the deal is closed
	Due       int64 // 0 once the deal is closed
}
