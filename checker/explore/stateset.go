package explore

import (
	"math/bits"
	"sync"
)

// stateSet is an exact set of states. It is cut into shards, so that workers seldom wait for one
// another and growing never needs room for a second copy of the whole.
type stateSet [shards]shard

const (
	shardBits = 7
	shards    = 1 << shardBits

	smallestTable  = 64
	maxLoadPercent = 70 // in a fuller table, linear probing slows down sharply
)

// shard is a hash table with linear probing.
type shard struct {
	sync.Mutex
	table      []worldState // each plus 1, so that 0 is a free place
	count      int
	prefetched worldState // stored only so that the compiler keeps the loads
	_          [16]byte   // fills a cache line
}

// hash is a multiply-xorshift mixer, whose high bits are the best.
func hash(s worldState) uint64 {
	s *= 0x9e3779b97f4a7c15
	return (s ^ s>>32) * 0xd6e8feb86659fd93
}

func shardOf(s worldState) int { return int(hash(s) >> (64 - shardBits)) }

// place is where probing starts. It scales the bits of the hash that did not choose the shard.
func (sh *shard) place(s worldState) uint64 {
	i, _ := bits.Mul64(hash(s)<<shardBits, uint64(len(sh.table)))
	return i
}

// add inserts states of this shard, and returns those that are new, in the same array.
func (sh *shard) add(states []worldState) []worldState {
	sh.Lock()
	defer sh.Unlock()
	for (sh.count+len(states))*100 > len(sh.table)*maxLoadPercent {
		sh.grow()
	}
	// These loads don't depend on one another, so their cache misses overlap.
	var prefetched worldState
	for _, s := range states {
		prefetched |= sh.table[sh.place(s)]
	}
	sh.prefetched = prefetched
	added := states[:0]
	for _, s := range states {
		if sh.insert(s) {
			added = append(added, s)
		}
	}
	sh.count += len(added)
	return added
}

func (sh *shard) insert(s worldState) bool {
	for i := sh.place(s); ; i = (i + 1) & uint64(len(sh.table)-1) {
		switch sh.table[i] {
		case s + 1:
			return false
		case 0:
			sh.table[i] = s + 1
			return true
		}
	}
}

func (sh *shard) grow() {
	old := sh.table
	sh.table = make([]worldState, max(smallestTable, 2*len(old)))
	for _, s := range old {
		if s != 0 {
			sh.insert(s - 1)
		}
	}
}
