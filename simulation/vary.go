package simulation

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"maps"
	"strings"

	"github.com/dealverify/dealverify/internal/textfile"
	"github.com/dealverify/dealverify/protocol"
)

// variableKeys are those of a scenario that a level may have.
var variableKeys = []string{"terms", "private", "outside_private", "members", "funds", "inject", "expected"}

// drawn returns the scenario with the levels that its seed draws, and their names by factor.
// Each factor is drawn by itself, so that adding one leaves the others' levels alone.
func (s Scenario) drawn() (Scenario, map[string]string, error) {
	if len(s.Vary) == 0 {
		return s, nil, nil
	}
	variant := map[string]string{}
	for _, factor := range names(s.Vary) {
		levels := names(s.Vary[factor])
		if len(levels) == 0 {
			return s, nil, fmt.Errorf("vary.%s: it has no levels", factor)
		}
		hash := sha256.Sum256(fmt.Append(nil, s.Seed, " ", factor))
		variant[factor] = levels[binary.BigEndian.Uint64(hash[:])%uint64(len(levels))]
	}
	drawn, err := s.with(variant)
	return drawn, variant, err
}

// with merges a level of each factor into the scenario, in the order of the factors' names.
func (s Scenario) with(variant map[string]string) (Scenario, error) {
	vary := s.Vary
	s.Vary = nil
	for _, factor := range names(variant) {
		field := "vary." + factor + "." + variant[factor]
		level, isObject := vary[factor][variant[factor]].AsObject()
		if !isObject {
			return s, fmt.Errorf("%s: must be an object with any of %s; use {} for no change", field, strings.Join(variableKeys, ", "))
		}
		for _, change := range level {
			if err := choice(field, change.Key, variableKeys); err != nil {
				return s, err
			}
		}
		base, _ := protocol.ParseValue(compactJSON(s)) // it is JSON
		s = Scenario{}
		if err := textfile.Decode(merged(base, level.Value()).AppendJSON(nil), &s); err != nil {
			return s, fmt.Errorf("%s.%w", field, err)
		}
	}
	return s, nil
}

// merged is a JSON merge patch: objects are merged key by key, null removes a key, and anything else replaces.
func merged(base, patch protocol.Value) protocol.Value {
	changes, isObject := patch.AsObject()
	if !isObject {
		return patch
	}
	fields, _ := base.AsObject()
	for _, change := range changes {
		if change.Value.Absent() {
			fields = fields.Without(change.Key)
		} else {
			fields = fields.With(change.Key, merged(fields.Get(change.Key), change.Value))
		}
	}
	return fields.Value()
}

func (s Scenario) validateVariant(variant map[string]string) error {
	drawn, err := s.with(variant)
	if err != nil {
		return err
	}
	for _, drawn.Version = range s.Versions() {
		if err := drawn.validateFixed(); err != nil {
			var levels []string
			for _, factor := range names(variant) {
				levels = append(levels, factor+"."+variant[factor])
			}
			return fmt.Errorf("vary, with %s, in %s: %w", strings.Join(levels, " and "), drawn.Version, err)
		}
	}
	return nil
}

// validateLevels tries every level, beside those that the seed draws of the other factors.
func (s Scenario) validateLevels() error {
	_, own, err := s.drawn()
	if err != nil {
		return err
	}
	for _, factor := range names(s.Vary) {
		variant := maps.Clone(own)
		for _, variant[factor] = range names(s.Vary[factor]) {
			if err := s.validateVariant(variant); err != nil {
				return err
			}
		}
	}
	return nil
}
