// This file has the three sources of choices: a seed, a fuzzer's bytes, and words that a caller draws.

package generators

import (
	"math/bits"
	"math/rand/v2"
)

// Choices is where a generator's decisions come from. The same choices give the same transcript.
type Choices interface {
	// IntN returns a number from 0 to n-1. 0 is the plainest choice.
	IntN(n int) int
}

// Seeded returns a stream of choices that depends on all of its keys, such as a seed, a shard and an index.
func Seeded(keys ...uint64) Choices {
	var state uint64
	for _, key := range keys {
		state = mix(state, key)
	}
	return &seededChoices{*rand.NewPCG(state, mix(state, 1))}
}

// seededChoices skips the two interfaces of a rand.Rand, and its care for a bias of one in 2^40.
type seededChoices struct{ rand.PCG }

// IntN scales a 64-bit word down to n: the high word of their product is below n.
func (c *seededChoices) IntN(n int) int {
	high, _ := bits.Mul64(c.Uint64(), uint64(n))
	return int(high)
}

// Bytes returns the choices that a fuzzer's input spells, about one byte each. After its end, all are 0.
func Bytes(data []byte) Choices { return &byteChoices{data} }

type byteChoices struct{ data []byte }

func (c *byteChoices) IntN(n int) int {
	value := 0
	for spellable := 1; spellable < n && len(c.data) > 0; spellable <<= 8 {
		value = value<<8 | int(c.data[0])
		c.data = c.data[1:]
	}
	return value % n
}

// Drawn returns choices that are hashed from the words that draw returns, such as rapid's.
func Drawn(draw func() uint64) Choices { return &drawnChoices{draw: draw} }

type drawnChoices struct {
	draw  func() uint64
	state uint64
	made  int
}

// A draw from rapid takes longer than writing a short message does, so one feeds many choices.
const choicesPerDraw = 32

// IntN hashes each draw into the earlier ones, because rapid leans towards small numbers.
func (c *drawnChoices) IntN(n int) int {
	var word uint64
	if c.made%choicesPerDraw == 0 {
		word = c.draw()
	}
	c.made++
	c.state = mix(c.state, word)
	return int(c.state % uint64(n))
}

// mix folds a word into a hash, with SplitMix64's finalizer.
func mix(hash, word uint64) uint64 {
	x := hash*0xff51afd7ed558ccd + word + 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
