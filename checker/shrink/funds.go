// The pass in this file lifts many limits on funds at once, where one at a time would take thousands of runs.

package shrink

import (
	"maps"

	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// fewLimits is the most limits on funds that are left to [minimizer.dropFields].
const fewLimits = 4

// dropManyFunds tries no limits, and then only that of the last hold's payer.
func (s *minimizer) dropManyFunds() bool {
	if len(s.best.init.Funds) <= fewLimits {
		return false
	}
	var lastPayer string
	for _, st := range s.steps {
		if st.is(protocol.TypeEscrowHold) && st.before != nil {
			lastPayer = model.HoldPayer(st.before, st.message)
		}
	}
	return s.tryFundsOf("") || s.tryFundsOf(lastPayer)
}

// limitsToTry lists the parties whose funds are simplified one by one.
func (s *minimizer) limitsToTry() []string {
	if s.isLong() {
		return firstOf(s.best.limitedParties(), fewLimits)
	}
	return s.best.limitedParties()
}

// tryFundsOf lifts every limit but one party's, or all of them if kept is "".
func (s *minimizer) tryFundsOf(kept string) bool {
	c := s.best
	c.init.Funds = maps.Clone(c.init.Funds)
	maps.DeleteFunc(c.init.Funds, func(party string, _ int64) bool { return party != kept })
	return s.try(c)
}
