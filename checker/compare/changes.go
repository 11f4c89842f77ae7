package compare

import (
	"cmp"
	"iter"
	"math/bits"
	"slices"

	"github.com/dealverify/dealverify/protocol"
)

// baseChange is the change of the base, which by itself only spells states and the version otherwise.
const baseChange = "base"

// change is an option in which two dialects differ, or their base.
type change struct {
	name, meaning string
	isWording     bool
}

type changes []change

// changeSet has a bit for each of some changes.
type changeSet uint64

const noChanges changeSet = 0

// valueOf is an option's value as a file would have it. Of a map that is the entries which differ from the base's.
func valueOf(option protocol.Option, d *protocol.Dialect) protocol.Value {
	if _, isMap := option.Of(d).AsObject(); isMap {
		return d.Changes().Get(option.Name)
	}
	return option.Of(d)
}

func changesBetween(from, to *protocol.Dialect) (all changes) {
	for _, option := range protocol.Options() {
		if !valueOf(option, from).Equal(valueOf(option, to)) {
			all = append(all, change{option.Name, option.Meaning, option.Wording})
		}
	}
	if from.Base != to.Base {
		all = append(all, change{name: baseChange, isWording: true})
	}
	return all
}

func (cs changes) all() changeSet { return 1<<len(cs) - 1 }

// where is the set of the changes that match.
func (cs changes) where(matches func(change) bool) (set changeSet) {
	for i, c := range cs {
		if matches(c) {
			set |= 1 << i
		}
	}
	return set
}

func (cs changes) set(names []string) changeSet {
	return cs.where(func(c change) bool { return slices.Contains(names, c.name) })
}

func (cs changes) names(set changeSet) (names []string) {
	for i, c := range cs {
		if set.has(1 << i) {
			names = append(names, c.name)
		}
	}
	return names
}

func (s changeSet) has(part changeSet) bool { return s&part == part }
func (s changeSet) size() int               { return bits.OnesCount64(uint64(s)) }

func compareSets(a, b changeSet) int { return cmp.Or(a.size()-b.size(), cmp.Compare(a, b)) }

// subsets yields the parts of the set that have so many changes.
func (s changeSet) subsets(size int) iter.Seq[changeSet] {
	return func(yield func(changeSet) bool) {
		if size == 0 {
			yield(noChanges)
			return
		}
		for rest := s; rest.size() >= size; {
			first := rest & -rest
			rest &^= first
			for others := range rest.subsets(size - 1) {
				if !yield(first | others) {
					return
				}
			}
		}
	}
}

// variant is From with the changes made.
func (c *comparison) variant(set changeSet) *Variant {
	if c.variants[set] == nil {
		c.variants[set] = &Variant{Changes: c.changes.names(set), Dialect: c.dialect(set), Verdicts: map[string]Verdict{}}
	}
	return c.variants[set]
}

func (c *comparison) dialect(set changeSet) *protocol.Dialect {
	switch set {
	case noChanges:
		return c.From
	case c.changes.all():
		return c.To
	}
	made := c.changes.names(set)
	source := func(name string) *protocol.Dialect {
		if slices.Contains(made, name) {
			return c.To
		}
		return c.From
	}
	var file protocol.Object
	for _, option := range protocol.Options() {
		file = append(file, protocol.Field{Key: option.Name, Value: valueOf(option, source(option.Name))})
	}
	d, _ := protocol.Preset(source(baseChange).Base).With(file) // each value comes from a dialect, so it is good
	return d
}
