// This file learns where known differences end transcripts, so that what lies beyond them is not starved.

package generators

import (
	"slices"

	"github.com/dealverify/dealverify/model"
)

// waiverSite is a rule, in one state of a deal, at which a known difference has ended a transcript.
type waiverSite struct {
	rule          *model.Rule
	state         states
	ended, wentOn int // how many transcripts did each there
}

func (site waiverSite) matches(o *model.Outcome, info coverageInfo) bool {
	return site.state == info.state && o.Rules.Has(site.rule)
}

func (guide *Guide) noteEnded(o *model.Outcome, info coverageInfo, waived *model.Rule) {
	if !o.Rules.Has(waived) {
		waived = o.Decision // the target failed a check that the model passed
	}
	for i := range guide.waivers {
		if site := &guide.waivers[i]; site.rule == waived && site.state == info.state {
			site.ended++
			return
		}
	}
	guide.waivers = append(guide.waivers, waiverSite{rule: waived, state: info.state, ended: 1})
}

func (guide *Guide) noteWentOn(o *model.Outcome, info coverageInfo) {
	for i := range guide.waivers {
		if site := &guide.waivers[i]; site.matches(o, info) {
			site.wentOn++
		}
	}
}

// expectsWaiver reports whether the message is more likely than not to end the transcript at a known difference.
func (guide *Guide) expectsWaiver(c candidate) bool {
	return guide != nil && slices.ContainsFunc(guide.waivers, func(site waiverSite) bool {
		return site.ended > site.wentOn && site.matches(c.outcome, c.coverageInfo)
	})
}
