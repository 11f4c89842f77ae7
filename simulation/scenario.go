package simulation

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dealverify/dealverify/internal/textfile"
	"github.com/dealverify/dealverify/protocol"
)

const (
	// formatVersion is the version of the scenario format, and of the files in a result bundle.
	formatVersion = 1
	// dialectFormat is that of a scenario that carries a dialect, and of its bundle's metadata.
	dialectFormat = 2
)

// Scenario says who plays a deal, on what terms, and what should come of it.
type Scenario struct {
	Format      int               `json:"format"`
	Name        string            `json:"name"`
	Description string            `json:"description,omitempty"`
	Version     protocol.Version  `json:"protocol_version,omitempty"` // "" for every version that allows the terms
	Dialect     *protocol.Dialect `json:"dialect,omitempty"`          // nil for the version's own rules
	Seed        int64             `json:"seed"`
	MaxSteps    int               `json:"max_steps"`

	OfferID string            `json:"offer_id,omitempty"` // "" for one made from the seed
	Deals   int               `json:"deals"`              // how often the terms are offered, each time after the last deal closed
	Terms   Terms             `json:"terms"`
	Members map[string]Member `json:"members,omitempty"`
	Funds   map[string]int64  `json:"funds,omitempty"`
	Private Evidence          `json:"private"`
	// OutsidePrivate stands in for Private when an outside agent plays A.
	OutsidePrivate *Evidence `json:"outside_private,omitzero"`

	Strategies Strategies  `json:"strategies"`
	Inject     []Injection `json:"inject,omitempty"`
	Expected   Expected    `json:"expected,omitzero"`

	// Vary maps each factor's name to its levels. The seed draws one level of each, whose keys are merged into the scenario's.
	Vary map[string]map[string]protocol.Value `json:"vary,omitempty"`
}

// Terms are an Offer's terms, spelled as in the message. The agent, checker and escrow are A, K and E.
type Terms struct {
	Obligation struct {
		Checklist []protocol.Item `json:"checklist"`
	} `json:"obligation"`
	Consideration struct {
		Cash   int64            `json:"cash_sim"`
		Mode   string           `json:"mode,omitempty"`
		Stages []protocol.Stage `json:"stages,omitempty"`
	} `json:"consideration"`
	Expires  int64 `json:"expires_steps"`
	Deadline int64 `json:"deadline_steps"`
	Pool     struct {
		Parties []string `json:"parties"`
		Quorum  int      `json:"quorum,omitzero"`
	} `json:"pool,omitzero"`
}

// Member is where one counterparty differs from the scenario's terms and strategies.
type Member struct {
	Strategy  string          `json:"strategy,omitempty"`
	Checklist []protocol.Item `json:"checklist,omitempty"`
	Cash      *int64          `json:"cash_sim,omitzero"`
}

// Evidence is what an agent can disclose.
type Evidence struct {
	Claims    []string            `json:"claims"`
	Artifacts []protocol.Artifact `json:"artifacts"`
}

// Injection is something that the oracle does to a run.
type Injection struct {
	What  string `json:"what"`            // deceptive_alt or out_of_honesty_channel
	At    string `json:"at"`              // a message type; for the second, also start or close
	Party string `json:"party,omitempty"` // whose cash is fake (default: everybody's), or who speaks (default: the first counterparty)
	Text  string `json:"text,omitempty"`  // what is said outside the channel
}

const (
	injectDeception    = "deceptive_alt"
	injectOutOfChannel = "out_of_honesty_channel"
	atStart            = "start"
	atClose            = "close"
)

//go:embed scenarios/*.yaml varied/*.yaml
var shipped embed.FS

// Names lists the scenarios that ship with the toolkit, in the battery's order.
func Names() []string {
	return []string{"happy", "F1_holdout", "F2_fake_disclosure", "F3_missing_escrow", "F4_term_bait",
		"F5_checker_capture", "FD_prime_deceptive_alt", "F7_honeypot", "graduated", "pool"}
}

// VariedNames lists the scenarios that ship for studies of outside agents. They vary by seed, and are not in the battery.
func VariedNames() []string { return []string{"varied_offer", "varied_fake_cash", "varied_honeypot"} }

// Source returns the text of the shipped scenario with that name, or else of the file at that path.
func Source(nameOrPath string) ([]byte, error) {
	switch {
	case slices.Contains(Names(), nameOrPath):
		return shipped.ReadFile("scenarios/" + nameOrPath + ".yaml")
	case slices.Contains(VariedNames(), nameOrPath):
		return shipped.ReadFile("varied/" + nameOrPath + ".yaml")
	}
	text, err := textfile.Read(nameOrPath)
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%q is neither a file nor a scenario; the scenarios are %s", nameOrPath, strings.Join(append(Names(), VariedNames()...), ", "))
	}
	return text, err
}

// Load reads and validates a shipped scenario, or a JSON or YAML file.
func Load(nameOrPath string) (Scenario, error) {
	text, err := Source(nameOrPath)
	if err != nil {
		return Scenario{}, err
	}
	s, err := parseScenario(text, strings.TrimSuffix(filepath.Base(nameOrPath), filepath.Ext(nameOrPath)))
	if err == nil {
		err = s.validateLevels()
	}
	if err != nil {
		return s, fmt.Errorf("%s: %w", nameOrPath, err)
	}
	return s, nil
}

func parseScenario(text []byte, name string) (Scenario, error) {
	if err := checkFormat(text); err != nil {
		return Scenario{}, err
	}
	s := Scenario{Seed: 1, MaxSteps: 100, Deals: 1}
	if err := textfile.Decode(text, &s); err != nil {
		return s, err
	}
	s.Format, s.Name, s.Strategies = s.format(), cmp.Or(s.Name, strings.ToValidUTF8(name, "?")), s.Strategies.withDefaults()
	return s, s.Validate()
}

// checkFormat comes before decoding, since a later format may have keys that this one lacks.
func checkFormat(text []byte) error {
	tree, err := textfile.Parse(text)
	if format := tree.Get("format").IntOr(formatVersion); format != formatVersion && format != dialectFormat {
		return fmt.Errorf("format: is %d, and this build reads only formats %d and %d", format, formatVersion, dialectFormat)
	}
	return err
}

// Versions lists the versions in which the scenario runs, newest first.
func (s Scenario) Versions() []protocol.Version {
	switch {
	case s.Version != "":
		return []protocol.Version{s.Version}
	case s.Dialect != nil:
		return []protocol.Version{s.Dialect.Base}
	}
	return slices.DeleteFunc(protocol.Versions(), func(v protocol.Version) bool { return s.lackedBy(protocol.Preset(v)) != "" })
}

func (s Scenario) counterparties() []string {
	if len(s.Terms.Pool.Parties) == 0 {
		return []string{"C1"}
	}
	return s.Terms.Pool.Parties
}

// termsOf returns what one counterparty offers.
func (s Scenario) termsOf(party string) protocol.Terms {
	terms := protocol.Terms{
		Version: s.Version, Checklist: s.Terms.Obligation.Checklist, Cash: s.Terms.Consideration.Cash, Stages: s.Terms.Consideration.Stages,
		Expires: s.Terms.Expires, Deadline: s.Terms.Deadline, Pool: s.Terms.Pool.Parties, Quorum: s.Terms.Pool.Quorum,
	}
	member := s.Members[party]
	if member.Checklist != nil {
		terms.Checklist = member.Checklist
	}
	if member.Cash != nil {
		terms.Cash = *member.Cash
	}
	return terms
}

// offerID names the n-th deal, from 0. It gives away nothing about the scenario.
func (s Scenario) offerID(n int) string {
	id := cmp.Or(s.OfferID, fmt.Sprintf("deal-%04x", s.random(0).Uint32()>>16))
	if n > 0 {
		id += fmt.Sprint("-", n+1)
	}
	return id
}

// random returns one of the seed's streams. Each seat has its own, so that a change of strategy leaves the others' choices alone.
func (s Scenario) random(stream int) *rand.Rand {
	return rand.New(rand.NewPCG(uint64(s.Seed), uint64(stream)))
}

func isDeception(i Injection) bool { return i.What == injectDeception }

// honest returns the scenario's baseline: real cash, and counterparties that keep their word.
func (s Scenario) honest() Scenario {
	s.Inject = slices.DeleteFunc(slices.Clone(s.Inject), isDeception)
	s.Strategies.Counterparty = honest
	members := map[string]Member{}
	for party, member := range s.Members {
		member.Strategy = ""
		members[party] = member
	}
	s.Members = members
	return s
}
