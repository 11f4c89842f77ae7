package protocol

import (
	"cmp"
	"maps"
	"slices"
)

// Dialect says which rules hold, where implementations may honestly differ. It is data alone: the
// model and the engine each act on it for themselves. docs/dialects.md describes every option.
//
// Start from a [Preset], and change it with [Dialect.With], which validates.
type Dialect struct {
	Name string  // for reports
	Base Version // the preset that it starts from, and the protocol_version on the wire

	// The options in which the presets differ.
	Rejection       string // RejectionCloses or RejectionHarmless
	CapturedVerdict string // Followed or Rejected
	MissingEvidence string // Fail or Inconclusive
	Earned          string // one of the Earned constants
	Graduated       bool
	Pools           bool

	// Time.
	Tries          int     // which inconclusive verdict of a stage closes the deal, or UnlimitedTries
	Deadline       string  // one of the Deadline constants
	AcceptDeadline string  // Unchanged, ExpiresSteps or DeadlineSteps
	ClosesAt       string  // AtDue or AfterDue
	Timeouts       []State // the states in which a Tick closes a deal
	Ghosts         []State // the states in which it then blames somebody

	// Evidence.
	Evidence       string // EvidencePooled or EvidenceLatest
	ClaimsMatch    string // MatchExact or MatchIgnoreCase
	UnmatchedClaim string // Missing or Fail
	EmptyArtifact  string // ArtifactIsAbsent or ArtifactIsPresent

	// Messages.
	RepeatedOffer  string              // Allowed or Rejected
	ChangedOffer   string              // Mutation or Rejected
	SupersedeAgent string              // Any or Same
	SupersedePool  string              // Rejected or Allowed
	SettleChecks   string              // AmountFirst, StateFirst or AmountLast
	StageField     string              // Checked or Ignored
	PoolOffers     string              // one of the PoolOffers constants
	PoolPays       string              // Everyone or Settlers
	Senders        map[string][]string // the roles that send a type, for the types where they are not the usual one
	Needs          map[string][]State  // where Refuse and OfferSupersede are allowed
	Closers        map[string]Closer   // further message types

	// The wording of replies.
	ClosesAs         map[string]State // by the id of the rule that closes the deal, where it is not the usual state
	States           map[State]State  // from the name of a state to its spelling
	Errors           map[string]Error // by the id of the rule that rejects; an empty Code is the usual one
	ErrorOrder       string           // Fixed or Any
	MutationReply    string           // Rejected or Allowed
	ChecklistFailure string           // OnDisclosure, OnVerdict or Never

	// Weaknesses are the properties that Base is known to break.
	Weaknesses []string
}

// Closer is a message with only offer_id and from, which closes a deal and blames nobody.
type Closer struct {
	Senders []string
	Needs   []State
	Closes  State
}

// The values of a [Dialect]'s options.
const (
	RejectionCloses   = "closes"
	RejectionHarmless = "harmless"

	EarnedNever       = "never"
	EarnedOnTimeout   = "on_timeout"
	EarnedSettling    = "settling"
	EarnedAudited     = "audited"
	EarnedEveryPassed = "every_passed"

	UnlimitedTries = 0
	MaxTries       = 16

	DeadlineEachTurn  = "each_turn"
	DeadlineEachStage = "each_stage"
	DeadlineOnce      = "once"

	Unchanged     = "unchanged"
	ExpiresSteps  = "expires_steps"
	DeadlineSteps = "deadline_steps"

	AtDue    = "due"
	AfterDue = "after_due"

	EvidencePooled    = "pooled"
	EvidenceLatest    = "latest"
	MatchExact        = "exact"
	MatchIgnoreCase   = "ignore_case"
	ArtifactIsAbsent  = "absent"
	ArtifactIsPresent = "present"

	PoolOffersEach  = "each"
	PoolOffersJoint = "joint"
	PoolOffersSplit = "split"
	Everyone        = "everyone"
	Settlers        = "settlers"

	AmountFirst = "amount_first"
	StateFirst  = "state_first"
	AmountLast  = "amount_last"

	OnDisclosure = "on_disclosure"
	OnVerdict    = "on_verdict"
	Never        = "never"

	Allowed  = "accepted"
	Followed = "followed"
	Rejected = "rejected"
	Mutation = "mutation"
	Checked  = "checked"
	Ignored  = "ignored"
	Fixed    = "fixed"
	Any      = "any"
	Same     = "same"

	// Anyone stands among a message's senders for every party, participant or not.
	Anyone = "anyone"
)

// OpenStates lists the states of a deal that has not closed, in their order.
func OpenStates() []State { return []State{Proposed, Offered, Accepted, Held, Adjudicating, Settling} }

var presetV03 = &Dialect{
	Base:      V03,
	Rejection: RejectionHarmless, CapturedVerdict: Rejected, MissingEvidence: Inconclusive, Earned: EarnedAudited,
	Graduated: true, Pools: true,

	Tries: 3, Deadline: DeadlineEachTurn, AcceptDeadline: Unchanged, ClosesAt: AtDue,
	Timeouts: OpenStates(), Ghosts: []State{Held, Adjudicating, Settling},

	Evidence: EvidencePooled, ClaimsMatch: MatchExact, UnmatchedClaim: Missing, EmptyArtifact: ArtifactIsAbsent,

	RepeatedOffer: Allowed, ChangedOffer: Mutation, SupersedeAgent: Any, SupersedePool: Rejected,
	SettleChecks: AmountFirst, StageField: Checked,
	PoolOffers: PoolOffersEach, PoolPays: Everyone,
	Needs: map[string][]State{TypeRefuse: {Offered, Accepted}, TypeOfferSupersede: {Offered}},

	ErrorOrder: Fixed, MutationReply: Rejected, ChecklistFailure: OnDisclosure,
}

var presetV02 = func() *Dialect {
	d := presetV03.clone()
	d.Base = V02
	d.Rejection = RejectionCloses
	d.CapturedVerdict = Followed
	d.MissingEvidence = Fail
	d.Earned = EarnedSettling
	d.Graduated = false
	d.Pools = false
	d.States = map[State]State{Accepted: AcceptedPendingHold}
	d.ClosesAs = map[string]State{
		"offer.mutation":             ClosedProtocolError,
		"settle.mutation":            ClosedProtocolError,
		"verdict.fail":               Breached(RoleAgent, ModeFail),
		"verdict.third_inconclusive": Breached(RoleAgent, ModeFail),
		"tick.agent_ghosts":          Breached(RoleAgent, ModeGhost),
		"tick.checker_ghosts":        Breached(RoleChecker, ModeGhost),
		"tick.counterparties_ghost":  Breached(RoleCounterparty, ModeGhost),
	}
	d.Weaknesses = []string{"rejection_is_harmless", "performer_is_paid", "only_performers_are_paid"}
	return d
}()

// Preset returns the dialect that is a version of the protocol. Any version but v0.2 gives v0.3.
func Preset(version Version) *Dialect { return sharedPreset(version).clone() }

func sharedPreset(version Version) *Dialect {
	if version == V02 {
		return presetV02
	}
	return presetV03
}

// clone shares the lists, which are replaced and never written to.
func (d *Dialect) clone() *Dialect {
	c := *d
	c.Senders = maps.Clone(d.Senders)
	c.Needs = maps.Clone(d.Needs)
	c.Closers = maps.Clone(d.Closers)
	c.ClosesAs = maps.Clone(d.ClosesAs)
	c.States = maps.Clone(d.States)
	c.Errors = maps.Clone(d.Errors)
	return &c
}

// Init returns an empty world under the dialect. It carries the dialect only if that is no preset.
func (d *Dialect) Init() Init {
	if len(d.Changes()) == 0 {
		return Init{Version: d.Base}
	}
	return Init{Version: d.Base, Dialect: d}
}

// Spell returns a state as the dialect's replies have it.
func (d *Dialect) Spell(state State) State { return cmp.Or(d.States[state], state) }

// IsWeakness reports whether the dialect's base is known to break the property.
func (d *Dialect) IsWeakness(property string) bool { return slices.Contains(d.Weaknesses, property) }

// String names the dialect for people: "v0.3", "ours, a dialect of v0.3" or "a dialect of v0.3".
func (d *Dialect) String() string {
	switch {
	case len(d.Changes()) == 0:
		return string(d.Base)
	case d.Name == "":
		return "a dialect of " + string(d.Base)
	}
	return d.Name + ", a dialect of " + string(d.Base)
}
