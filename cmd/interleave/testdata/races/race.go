// Model-written from the rules in protocol.md.

package races

import (
	"os"
	"slices"
)

// The planted races. README.md says how each one shows.
const (
	createTwice    = "create-twice"
	lostVote       = "lost-vote"
	overdraft      = "overdraft"
	tickShared     = "tick-shared"
	tornLedger     = "torn-ledger"
	unlockedRefund = "unlocked-refund"
	lockOrder      = "lock-order"
	supersedeGap   = "supersede-gap"
	waitOnce       = "wait-once"
	retryTwice     = "retry-twice"
)

// race is the race that is switched on, or "".
var race = readRace()

func readRace() string {
	name := os.Getenv("RACE")
	known := []string{"", createTwice, lostVote, overdraft, tickShared, tornLedger,
		unlockedRefund, lockOrder, supersedeGap, waitOnce, retryTwice}
	if !slices.Contains(known, name) {
		panic("unknown RACE: " + name)
	}
	return name
}
