package impl

import (
	"maps"
	"sync"
)

// ledger is what each party has gained or lost. It is all that deals share besides the clock.
type ledger struct {
	mu    sync.Mutex
	funds map[string]int64 // parties that are not listed have no limit
	net   map[string]int64 // without zeros
}

// withdraw checks the payer's funds and lowers them in one step.
func (l *ledger) withdraw(payer string, cash int64) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if funds, limited := l.funds[payer]; limited && cash > funds+l.net[payer] {
		return false
	}
	l.add(payer, -cash)
	return true
}

// add needs the lock.
func (l *ledger) add(party string, cash int64) {
	if l.net == nil {
		l.net = map[string]int64{}
	}
	if net := l.net[party] + cash; net != 0 {
		l.net[party] = net
	} else {
		delete(l.net, party)
	}
}

func (l *ledger) snapshot() map[string]int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.net) == 0 {
		return nil
	}
	return maps.Clone(l.net)
}
