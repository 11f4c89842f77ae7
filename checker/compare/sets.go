package compare

import (
	"slices"

	"github.com/dealverify/dealverify/custom"
)

// usualMostSets is how many sets of changes are tried, unless the caller says how large they may be. It is all those of 8 changes.
const usualMostSets = 1 << 8

// inquiry is the search for one effect's minimal sets.
type inquiry struct {
	*Effect
	property   custom.Property
	candidates changeSet // the changes that may be in a set of several
	found      []changeSet
}

// asks reports whether the set may be another minimal one.
func (q *inquiry) asks(set changeSet) bool {
	return (set.size() == 1 || q.candidates.has(set)) && !slices.ContainsFunc(q.found, set.has)
}

func (c *comparison) hasEffect(set changeSet, q *inquiry) (bool, error) {
	err := c.judge(set, []custom.Property{q.property})
	return err == nil && c.variant(set).Verdicts[q.Property].Holds == q.Mends, err
}

func (c *comparison) add(q *inquiry, set changeSet) {
	q.found = append(q.found, set)
	q.Sets = append(q.Sets, c.changes.names(set))
}

// findMinimalSets tries the sets of changes, the smaller first.
func (c *comparison) findMinimalSets() error {
	inquiries, candidates, err := c.startInquiries()
	if err != nil {
		return err
	}
	largest := c.largestSet(candidates)
	for size := 1; size <= largest; size++ {
		for set := range c.changes.all().subsets(size) {
			if err := c.try(set, inquiries); err != nil {
				return err
			}
		}
	}
	for _, q := range inquiries {
		if q.candidates.size() > largest {
			c.report.LargestSet = largest
		}
		if q.found == nil {
			if err := c.reduce(q); err != nil {
				return err
			}
		}
	}
	return nil
}

// startInquiries leaves out of each the changes of wording, if the others have the effect without them.
func (c *comparison) startInquiries() (inquiries []*inquiry, candidates changeSet, err error) {
	substance := c.changes.where(func(ch change) bool { return !ch.isWording })
	for i := range c.report.Effects {
		e := &c.report.Effects[i]
		inquiries = append(inquiries, &inquiry{Effect: e, property: c.property(e.Property), candidates: c.changes.all()})
	}
	if err := c.judge(substance, propertiesOf(inquiries)); err != nil {
		return nil, 0, err
	}
	for _, q := range inquiries {
		if c.variant(substance).Verdicts[q.Property].Holds == q.Mends {
			q.candidates = substance
		}
		candidates |= q.candidates
	}
	return inquiries, candidates, nil
}

func propertiesOf(inquiries []*inquiry) (properties []custom.Property) {
	for _, q := range inquiries {
		properties = append(properties, q.property)
	}
	return properties
}

func (c *comparison) largestSet(candidates changeSet) int {
	n := candidates.size()
	if c.LargestSet > 0 {
		return min(n, c.LargestSet)
	}
	sets, ofSize := 0, 1
	for size := 1; size <= n; size++ {
		ofSize = ofSize * (n - size + 1) / size
		sets += ofSize
		if sets > usualMostSets {
			return size - 1
		}
	}
	return n
}

func (c *comparison) try(set changeSet, inquiries []*inquiry) error {
	asking := slices.DeleteFunc(slices.Clone(inquiries), func(q *inquiry) bool { return !q.asks(set) })
	if len(asking) == 0 {
		return nil
	}
	if err := c.judge(set, propertiesOf(asking)); err != nil {
		return err
	}
	for _, q := range asking {
		if c.variant(set).Verdicts[q.Property].Holds == q.Mends {
			c.add(q, set)
		}
	}
	return nil
}

// reduce finds a set that is larger than those tried, by dropping one change at a time for as long as any can go.
func (c *comparison) reduce(q *inquiry) error {
	set := q.candidates
	for last := noChanges; set != last; {
		last = set
		for dropped := range last.subsets(1) {
			stillHasIt, err := c.hasEffect(set&^dropped, q)
			if err != nil {
				return err
			}
			if stillHasIt {
				set &^= dropped
			}
		}
	}
	c.add(q, set)
	return nil
}
