package generators_test

import (
	"pgregory.net/rapid"

	"github.com/dealverify/dealverify/generators"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// apidiff does not look through an alias of an internal type, so this stops compiling if a member of one goes or changes.
var (
	_ = generators.Config{Version: protocol.V03, Dialect: new(protocol.Dialect), Profile: protocol.Profile{}, Guide: new(generators.Guide)}
	_ = generators.Run{Init: protocol.Init{}, Messages: []protocol.Message{}, Outcomes: []*model.Outcome{}}

	_ func(*generators.Run, int) int                             = (*generators.Run).Move
	_ func(*generators.Guide, *generators.Run, int, *model.Rule) = (*generators.Guide).Learn
	_ func(*generators.Guide, *generators.Guide)                 = (*generators.Guide).CopyTo

	_ generators.Choices         = interface{ IntN(int) int }(nil)
	_ interface{ IntN(int) int } = generators.Choices(nil)

	_ func([]byte) generators.Choices                             = generators.Bytes
	_ func(...uint64) generators.Choices                          = generators.Seeded
	_ func(*rapid.T) generators.Choices                           = generators.Rapid
	_ func(generators.Choices, generators.Config) *generators.Run = generators.Generate
)
