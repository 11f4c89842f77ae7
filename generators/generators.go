// Package generators turns choices into transcripts: several interleaved deals
// that get deep, and are attacked on the way by named moves.
//
// The model runs alongside, so each message can be aimed at the state that its
// deal is really in. Nothing depends on a target's replies.
//
// The work is done in internal/generators. This package adds [Rapid], and so links
// rapid, which reads its flags and RAPID_ variables as soon as a program starts.
package generators

import (
	"pgregory.net/rapid"

	"github.com/dealverify/dealverify/internal/generators"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// Config says what to generate: the Version or, in its place, a Dialect; the target's Profile,
// whose omitted features are never generated; and a Guide, or nil for none.
type Config = generators.Config

// Run is one generated transcript: its Init, its Messages, and the model's Outcomes of them.
// Its method Move(i) gives the index in [Moves] of the move that wrote the i-th message.
type Run = generators.Run

// Guide remembers what runs have reached in the model, so that later runs reach something else.
// Its method Learn takes in a run, and CopyTo makes a copy that generators may read meanwhile.
type Guide = generators.Guide

// Choices is where a generator's decisions come from. The same choices give the same transcript.
// Its one method, IntN(n), returns a number from 0 to n-1, of which 0 is the plainest choice.
type Choices = generators.Choices

// Generate writes one transcript.
func Generate(choices Choices, config Config) *Run { return generators.Generate(choices, config) }

// Moves lists the names of the moves.
func Moves() []string { return generators.Moves() }

// Next returns the plainest message that takes an open deal one step towards settlement, in either version.
func Next(d *model.Deal) protocol.Message { return generators.Next(d) }

// Seeded returns a stream of choices that depends on all of its keys, such as a seed, a shard and an index.
func Seeded(keys ...uint64) Choices { return generators.Seeded(keys...) }

// Bytes returns the choices that a fuzzer's input spells, about one byte each. After its end, all are 0.
func Bytes(data []byte) Choices { return generators.Bytes(data) }

// Rapid returns choices that are drawn from rapid.
func Rapid(t *rapid.T) Choices {
	return generators.Drawn(func() uint64 { return rapidWord.Draw(t, "") })
}

var rapidWord = rapid.Uint64()
