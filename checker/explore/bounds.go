package explore

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dealverify/dealverify/internal/describe"
	"github.com/dealverify/dealverify/protocol"
)

// Bounds make the graph finite.
type Bounds struct {
	Deals   int `json:"deals"`   // how many ids there are
	Parties int `json:"parties"` // the most counterparties in a pool; 1 for no pools
	Stages  int `json:"stages"`  // the most stages in a graduated deal; 1 for none
	// Items is the most items in a stage, or in a lump deal. With 1, or 0, nothing is ever disclosed in part.
	Items int `json:"items"`
	// Funds are those of C1, who takes part in every deal. 0 stands for one less than it takes to
	// hold the dearest terms in every deal at once, but enough for one. In a [Graph] that has been filled in, and 0 is no limit.
	Funds int `json:"funds"`
	// Omit lists the features to leave out of the alphabet.
	Omit []protocol.Feature `json:"omit,omitempty"`
}

const (
	maxDeals   = 8
	maxParties = 6
	maxStages  = 6
	maxItems   = 4
	maxFunds   = 1000
)

// Validate reports a bound that is out of range.
func (b Bounds) Validate() error {
	for _, bound := range []struct {
		name               string
		value, least, most int
	}{
		{"deals", b.Deals, 1, maxDeals}, {"parties", b.Parties, 1, maxParties}, {"stages", b.Stages, 1, maxStages},
		{"items", b.Items, 0, maxItems}, {"funds", b.Funds, 0, maxFunds},
	} {
		if bound.value < bound.least || bound.value > bound.most {
			return fmt.Errorf("%s must be from 1 to %d, not %d", bound.name, bound.most, bound.value)
		}
	}
	if _, err := protocol.ReadProfile(b.profile().Object()); err != nil {
		// A profile calls the list "omits", and Bounds calls it "omit".
		return fmt.Errorf("omit%s", strings.TrimPrefix(err.Error(), "omits"))
	}
	return nil
}

func (b Bounds) String() string {
	parties := fmt.Sprint(b.Parties, " parties")
	if b.Parties == 1 {
		parties = "1 party"
	}
	parts := []string{describe.Count(b.Deals, "deal"), parties, describe.Count(b.Stages, "stage")}
	if b.Items > 1 {
		parts = append(parts, describe.Count(b.Items, "item"))
	}
	if b.Funds > 0 {
		parts = append(parts, fmt.Sprint("funds of ", b.Funds))
	}
	for _, feature := range b.Omit {
		parts = append(parts, "no "+string(feature))
	}
	return strings.Join(parts, ", ")
}

func (b Bounds) profile() protocol.Profile { return protocol.Profile{Omits: b.Omit} }

func (b Bounds) omits(feature protocol.Feature) bool { return b.profile().Lacks(feature) }

// predicate is the one that the alphabet's terms use, or "" if all are omitted.
func (b Bounds) predicate() string {
	for _, predicate := range predicates {
		if !b.omits(protocol.Feature(predicate)) {
			return predicate
		}
	}
	return ""
}

// narrow returns the bounds that apply to the dialect, on a target that omits more. Funds are then 0 for no limit.
func (b Bounds) narrow(dialect *protocol.Dialect, more []protocol.Feature) Bounds {
	b.Omit = slices.Compact(slices.Sorted(slices.Values(slices.Concat(b.Omit, more))))
	b.Items = max(b.Items, 1)
	if !dialect.Pools || b.omits(protocol.FeaturePool) {
		b.Parties = 1
	}
	if !dialect.Graduated || b.omits(protocol.FeatureGraduated) {
		b.Stages = 1
	}
	if b.omits(protocol.FeatureFunds) {
		b.Funds = 0
	} else if b.Funds == 0 {
		dearest := price(b.Stages)
		b.Funds = max(dearest, b.Deals*dearest-1)
	}
	return b
}

// price is the total of a deal with so many stages, of which the k-th pays k.
func price(stages int) int { return stages * (stages + 1) / 2 }
