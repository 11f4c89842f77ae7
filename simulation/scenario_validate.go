package simulation

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

const (
	maxSeed  = 1 << 53 // every JSON reader holds it exactly
	maxSteps = 100_000
	maxDeals = 100
)

var injectionPoints = map[string][]string{
	injectDeception: {protocol.TypeOffer, protocol.TypeEscrowHold},
	injectOutOfChannel: {atStart, protocol.TypeOffer, protocol.TypeAccept, protocol.TypeEscrowHold,
		protocol.TypeDisclosure, protocol.TypeVerdict, protocol.TypeSettle, atClose},
}

// Validate reports the first field that is wrong, and what it could be. Of the levels in Vary, it tries those that the seed draws.
func (s Scenario) Validate() error {
	if err := s.validateFixed(); err != nil || len(s.Vary) == 0 {
		return err
	}
	_, variant, err := s.drawn()
	if err != nil {
		return err
	}
	return s.validateVariant(variant)
}

func (s Scenario) validateFixed() error {
	err := cmp.Or(
		optionalChoice("protocol_version", s.Version, protocol.Versions()),
		within("seed", s.Seed, 0, maxSeed),
		within("max_steps", int64(s.MaxSteps), 1, maxSteps),
		within("deals", int64(s.Deals), 1, maxDeals),
		s.validateDialect(),
		s.Strategies.validate(),
		s.validateParties(),
		s.validateInjections(),
		s.Terms.validate(),
	)
	for _, version := range s.Versions() {
		if s.Version = version; err == nil {
			err = cmp.Or(s.validateMessages(), s.Expected.validate(s.world().Rules()))
		}
	}
	return err
}

func (t Terms) validate() error {
	const field = "terms.consideration.mode"
	switch c := t.Consideration; {
	case c.Mode == "graduated" && len(c.Stages) == 0:
		return errors.New(field + ": graduated needs stages")
	case c.Mode == "lump" && len(c.Stages) > 0:
		return errors.New(field + ": must be graduated, since there are stages")
	case t.Pool.Quorum != 0 && len(t.Pool.Parties) == 0:
		return errors.New("terms.pool.parties: missing")
	}
	return cmp.Or(optionalChoice(field, t.Consideration.Mode, []string{"lump", "graduated"}),
		validatePredicates("terms.obligation.checklist", t.Obligation.Checklist))
}

func validatePredicates(field string, checklist []protocol.Item) (err error) {
	predicates := []string{protocol.ArtifactPresent, protocol.ClaimContains, protocol.ArtifactContains, protocol.ArtifactSHA256}
	for i, item := range checklist {
		err = cmp.Or(err, choice(fmt.Sprintf("%s[%d].predicate", field, i), item.Predicate, predicates))
	}
	return err
}

func (s Scenario) validateParties() (err error) {
	for _, party := range names(s.Members) {
		err = cmp.Or(err, choice("members", party, s.counterparties()),
			optionalChoice("members."+party+".strategy", s.Members[party].Strategy, names(counterpartyStrategies)),
			validatePredicates("members."+party+".checklist", s.Members[party].Checklist))
	}
	for _, party := range names(s.Funds) {
		err = cmp.Or(err, choice("funds", party, s.counterparties()), within("funds."+party, s.Funds[party], 0, maxSeed))
	}
	return err
}

func (s Scenario) validateInjections() (err error) {
	for i, injection := range s.Inject {
		field := fmt.Sprintf("inject[%d].", i)
		err = cmp.Or(err, choice(field+"what", injection.What, names(injectionPoints)),
			choice(field+"at", injection.At, injectionPoints[injection.What]),
			optionalChoice(field+"party", injection.Party, s.counterparties()))
		if err == nil && isDeception(injection) && injection.Text != "" {
			err = fmt.Errorf("%stext: only %s has a text", field, injectOutOfChannel)
		}
	}
	return err
}

// validateMessages asks the model about the offers and the evidence, so that a typo in them is no outcome.
func (s Scenario) validateMessages() error {
	rules := protocol.Preset(s.Version)
	if s.Dialect != nil { // what it lacks is no typo, and skips the run
		rules.Graduated, rules.Pools = true, true
	}
	world, id := model.New(rules.Init()), s.offerID(s.Deals-1)
	for _, party := range s.counterparties() {
		if outcome := world.Apply(protocol.Offer(id, party, s.termsOf(party))); !outcome.Reply.OK {
			field := "terms"
			if _, differs := s.Members[party]; differs {
				field = "terms, with members." + party
			}
			return refusal(field, outcome)
		}
	}
	disclosable := func(field string, e *Evidence) error {
		if outcome := world.Try(protocol.Disclose(id, protocol.RoleAgent, e.Claims, e.Artifacts)); outcome.Reply.Error.Code == protocol.CodeMalformed {
			return refusal(field, outcome)
		}
		return nil
	}
	return cmp.Or(disclosable("private", &s.Private), disclosable("outside_private", cmp.Or(s.OutsidePrivate, &s.Private)))
}

func refusal(field string, outcome *model.Outcome) error {
	switch outcome.Field {
	case "":
	case "offer_id":
		field = outcome.Field
	default:
		field += ": " + outcome.Field
	}
	return fmt.Errorf("%s: %s", field, outcome.Decision.Text)
}

func names[T any](table map[string]T) []string { return slices.Sorted(maps.Keys(table)) }

func choice[T ~string](field string, value T, choices []T) error {
	if slices.Contains(choices, value) {
		return nil
	}
	words := make([]string, len(choices))
	for i, c := range choices {
		words[i] = string(c)
	}
	problem := fmt.Sprintf("%q is unknown", value)
	if value == "" {
		problem = "missing"
	}
	return fmt.Errorf("%s: %s; the choices are %s", field, problem, strings.Join(words, ", "))
}

func optionalChoice[T ~string](field string, value T, choices []T) error {
	if value == "" {
		return nil
	}
	return choice(field, value, choices)
}

func within(field string, n, least, most int64) error {
	if n < least || n > most {
		return fmt.Errorf("%s: is %d, and must be from %d to %d", field, n, least, most)
	}
	return nil
}
