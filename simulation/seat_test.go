package simulation

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEachRolesStrategyPlaysTheSameFromOutside(t *testing.T) {
	for _, name := range Names() {
		s := load(t, name, "")
		s.Version, s.OutsidePrivate = s.Versions()[0], nil
		want := run(t, s, builtIn())
		for role, party := range s.roles() {
			config := builtIn()
			config.Role, config.Agent = role, func(context.Context) (Agent, error) {
				scripted := &session{scenario: s}
				scripted.cast()
				return scripted.seat(party).player, nil
			}
			assert.Equal(t, want.Transcript.Messages(), run(t, s, config).Transcript.Messages(), "%s, %s", name, role)
		}
	}
}
