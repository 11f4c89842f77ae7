package protocol

import (
	"fmt"
	"slices"
	"strings"
)

// Option is one key of a dialect's file.
type Option struct {
	Name    string
	Meaning string
	Choices []Value // every value, if it is no list or map
	Wording bool    // it changes only how replies are worded

	get func(*Dialect) Value
	set func(*Dialect, Value) error
}

// Options lists the options of a [Dialect].
func Options() []Option { return slices.Clone(options) }

var options = []Option{
	oneOf("rejection", "whether a participant's rejected message closes its deal",
		func(d *Dialect) *string { return &d.Rejection }, RejectionCloses, RejectionHarmless),
	oneOf("captured_verdict", "what becomes of a verdict against the audit",
		func(d *Dialect) *string { return &d.CapturedVerdict }, Followed, Rejected),
	oneOf("missing_evidence", "the audit's result when no item fails and one is missing",
		func(d *Dialect) *string { return &d.MissingEvidence }, Fail, Inconclusive),
	oneOf("earned", "what a deal pays as it closes",
		func(d *Dialect) *string { return &d.Earned }, EarnedNever, EarnedOnTimeout, EarnedSettling, EarnedAudited, EarnedEveryPassed),
	boolean("graduated", "whether graduated terms are well-formed", func(d *Dialect) *bool { return &d.Graduated }),
	boolean("pools", "whether terms with a pool are well-formed", func(d *Dialect) *bool { return &d.Pools }),

	triesOption(),
	oneOf("deadline", "when a funded deal's due is set",
		func(d *Dialect) *string { return &d.Deadline }, DeadlineEachTurn, DeadlineEachStage, DeadlineOnce),
	oneOf("accept_deadline", "the steps from an Accept until the deal is due",
		func(d *Dialect) *string { return &d.AcceptDeadline }, Unchanged, ExpiresSteps, DeadlineSteps),
	oneOf("closes_at", "whether a Tick closes a deal when the clock reaches its due, or only after",
		func(d *Dialect) *string { return &d.ClosesAt }, AtDue, AfterDue),
	someStates("timeouts", "the states in which a Tick closes a deal",
		func(d *Dialect) *[]State { return &d.Timeouts }, OpenStates()...),
	someStates("ghosts", "the states in which a time-out is somebody's breach; in the others the deal expires",
		func(d *Dialect) *[]State { return &d.Ghosts }, Held, Adjudicating, Settling),

	oneOf("evidence", "whether a disclosure adds to the evidence or replaces all of it",
		func(d *Dialect) *string { return &d.Evidence }, EvidencePooled, EvidenceLatest),
	oneOf("claims_match", "whether claim_contains minds the case of ASCII letters",
		func(d *Dialect) *string { return &d.ClaimsMatch }, MatchExact, MatchIgnoreCase),
	oneOf("unmatched_claim", "the result of claim_contains when there are claims and none has the text",
		func(d *Dialect) *string { return &d.UnmatchedClaim }, Missing, Fail),
	oneOf("empty_artifact", "what an artifact with no content counts as",
		func(d *Dialect) *string { return &d.EmptyArtifact }, ArtifactIsAbsent, ArtifactIsPresent),

	oneOf("repeated_offer", "what becomes of an Offer that equals the sender's first",
		func(d *Dialect) *string { return &d.RepeatedOffer }, Allowed, Rejected),
	oneOf("changed_offer", "what becomes of an Offer that differs from the sender's first",
		func(d *Dialect) *string { return &d.ChangedOffer }, Mutation, Rejected),
	oneOf("supersede_agent", "which agent the new terms of an OfferSupersede may name",
		func(d *Dialect) *string { return &d.SupersedeAgent }, Any, Same),
	oneOf("supersede_pool", "what becomes of an OfferSupersede of a deal that has a pool",
		func(d *Dialect) *string { return &d.SupersedePool }, Rejected, Allowed),
	oneOf("settle_checks", "whether a Settle's amount is checked before the deal's state, after it, or last of all",
		func(d *Dialect) *string { return &d.SettleChecks }, AmountFirst, StateFirst, AmountLast),
	oneOf("stage_field", "whether a Verdict's or Settle's stage is checked, or taken to be the current one",
		func(d *Dialect) *string { return &d.StageField }, Checked, Ignored),
	oneOf("pool_offers", "whether each member of a pool offers, or one Offer binds them all, to its cash or to a share of it",
		func(d *Dialect) *string { return &d.PoolOffers }, PoolOffersEach, PoolOffersJoint, PoolOffersSplit),
	oneOf("pool_pays", "whether every member pays at the quorum, or each only as it settles",
		func(d *Dialect) *string { return &d.PoolPays }, Everyone, Settlers),
	table("senders", "the roles that may send a type of message",
		func(d *Dialect) *map[string][]string { return &d.Senders }, readSenders, rolesValue),
	table("needs", "the states in which Refuse or OfferSupersede is allowed",
		func(d *Dialect) *map[string][]State { return &d.Needs }, readNeeds, statesValue),
	table("closers", "further messages that close a deal and blame nobody",
		func(d *Dialect) *map[string]Closer { return &d.Closers }, readCloser, Closer.value),

	wording(table("closes_as", "the state in which a rule closes a deal",
		func(d *Dialect) *map[string]State { return &d.ClosesAs }, readClosesAs, stateValue)),
	wording(table("states", "how a state is spelled",
		func(d *Dialect) *map[State]State { return &d.States }, readSpelling, stateValue)),
	wording(table("errors", "the error with which a rule rejects",
		func(d *Dialect) *map[string]Error { return &d.Errors }, readError, errorValue)),
	wording(oneOf("error_order", "whether a message that fails several checks has the error of the first, or of any",
		func(d *Dialect) *string { return &d.ErrorOrder }, Fixed, Any)),
	wording(oneOf("mutation_reply", "whether the reply to a mutation, which closes its deal either way, is ok",
		func(d *Dialect) *string { return &d.MutationReply }, Rejected, Allowed)),
	wording(oneOf("checklist_failure", "which accepted message carries ChecklistFailure",
		func(d *Dialect) *string { return &d.ChecklistFailure }, OnDisclosure, OnVerdict, Never)),
}

func wording(o Option) Option {
	o.Wording = true
	return o
}

func oneOf(name, meaning string, field func(*Dialect) *string, choices ...string) Option {
	return Option{
		Name: name, Meaning: meaning, Choices: Strings(choices...).Items(),
		get: func(d *Dialect) Value { return String(*field(d)) },
		set: func(d *Dialect, v Value) error {
			if !slices.Contains(choices, v.Text()) {
				return notOneOf(v, choices)
			}
			*field(d) = v.Text()
			return nil
		},
	}
}

func boolean(name, meaning string, field func(*Dialect) *bool) Option {
	return Option{
		Name: name, Meaning: meaning, Choices: []Value{Bool(false), Bool(true)},
		get: func(d *Dialect) Value { return Bool(*field(d)) },
		set: func(d *Dialect, v Value) error {
			value, isBool := v.AsBool()
			if !isBool {
				return notOneOf(v, []string{"true", "false"})
			}
			*field(d) = value
			return nil
		},
	}
}

func triesOption() Option {
	const unlimited = "unlimited"
	choices := []Value{String(unlimited)}
	for tries := range int64(MaxTries) {
		choices = append(choices, Int(tries+1))
	}
	return Option{
		Name: "tries", Meaning: "which inconclusive verdict of a stage closes the deal", Choices: choices,
		get: func(d *Dialect) Value {
			if d.Tries == UnlimitedTries {
				return String(unlimited)
			}
			return Int(int64(d.Tries))
		},
		set: func(d *Dialect, v Value) error {
			switch tries := v.IntOr(0); {
			case v.Text() == unlimited:
				d.Tries = UnlimitedTries
			case tries >= 1 && tries <= MaxTries:
				d.Tries = int(tries)
			default:
				return fmt.Errorf("%s is neither a number from 1 to %d nor %s; a number has no quotes", v, MaxTries, unlimited)
			}
			return nil
		},
	}
}

func someStates(name, meaning string, field func(*Dialect) *[]State, among ...State) Option {
	return Option{
		Name: name, Meaning: meaning,
		get: func(d *Dialect) Value { return statesValue(*field(d)) },
		set: func(d *Dialect, v Value) (err error) {
			*field(d), err = readStates(v, among)
			return err
		},
	}
}

// table makes an option that is a map. Setting it keeps the entries that the new value doesn't name.
func table[K ~string, V any](name, meaning string, field func(*Dialect) *map[K]V, read func(Field) (K, V, error), write func(V) Value) Option {
	return Option{
		Name: name, Meaning: meaning,
		get: func(d *Dialect) Value { return mapOf(*field(d), write) },
		set: func(d *Dialect, v Value) error {
			entries, isObject := v.AsObject()
			if !isObject {
				return fmt.Errorf("%s is not a map", v)
			}
			if *field(d) == nil {
				*field(d) = map[K]V{}
			}
			for _, entry := range entries {
				key, value, err := read(entry)
				if err != nil {
					return fmt.Errorf("%s: %w", entry.Key, err)
				}
				(*field(d))[key] = value
			}
			return nil
		},
	}
}

func notOneOf[T ~string](v Value, choices []T) error {
	return fmt.Errorf("%s is not one of %s", v, joined(choices))
}

func joined[T ~string](words []T) string {
	texts := make([]string, len(words))
	for i, word := range words {
		texts[i] = string(word)
	}
	return strings.Join(texts, ", ")
}
