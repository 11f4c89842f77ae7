package page

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"github.com/dealverify/dealverify/internal/render/report"
)

const (
	mostOpen       = 3  // one fault can fail many cases, so only a few start unfolded
	mostUnfiltered = 12 // cases that are taken in at a glance
)

var notInAnchor = regexp.MustCompile(`[^A-Za-z0-9_.]+`)

// Anchor makes a name fit to follow the # of a link.
func Anchor(name string) string { return notInAnchor.ReplaceAllString(name, "-") }

// listing is a page's cases as they are shown: in order, and each with an id of its own.
type listing struct {
	Groups []foldedGroup
	Cases  []foldedCase // those of no group
	Total  int

	taken map[string]bool
}

type foldedGroup struct {
	Group
	ID    string
	Open  bool
	Shown []foldedCase
}

type foldedCase struct {
	Case
	Open bool
}

// Filtered reports whether there are so many cases that the page gets a filter.
func (l *listing) Filtered() bool { return l.Total > mostUnfiltered }

// list unfolds the groups that need attention, and the first case of the first few that fail.
func list(p *Page) *listing {
	l := &listing{taken: map[string]bool{}}
	for i, g := range p.Groups {
		short := len(g.Cases) <= mostUnfiltered
		open := g.Status == report.Fail && i < mostOpen || short && (g.Status == report.Unknown || p.Status != report.Fail)
		shown := foldedGroup{Group: g, ID: l.unique("group-" + Anchor(g.Title)), Open: open}
		for k, c := range g.Cases {
			shown.Shown = append(shown.Shown, l.fold(c, open && k == 0 && (g.Status == report.Fail || len(g.Cases) == 1)))
		}
		l.Groups = append(l.Groups, shown)
	}
	worstFirst := []report.Status{report.Fail, report.Unknown, report.Pass}
	cases := slices.Clone(p.Cases)
	slices.SortStableFunc(cases, func(a, b Case) int { return slices.Index(worstFirst, a.Status) - slices.Index(worstFirst, b.Status) })
	for i, c := range cases {
		l.Cases = append(l.Cases, l.fold(c, len(cases) == 1 || c.Status == report.Fail && i < mostOpen))
	}
	return l
}

func (l *listing) fold(c Case, open bool) foldedCase {
	l.Total++
	c.ID = l.unique(cmp.Or(c.ID, "case-"+Anchor(c.Name)))
	return foldedCase{c, open}
}

func (l *listing) unique(id string) string {
	free := id
	for n := 2; l.taken[free]; n++ {
		free = fmt.Sprint(id, "-", n)
	}
	l.taken[free] = true
	return free
}
