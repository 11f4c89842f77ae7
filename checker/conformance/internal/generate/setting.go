package main

import (
	"slices"
	"strings"

	"github.com/dealverify/dealverify/checker/conformance/internal/focus"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// setting is a circumstance of which the plainest case proves little. The zero setting is any.
type setting struct {
	name, sentence string            // what it adds to a case's id and description
	fits           func(moment) bool // asked only where there was a deal before
	rare           bool              // it takes a long search
}

func settingsFor(rule *model.Rule, version protocol.Version, ways []way) (settings []setting) {
	if focus.AboutForm(rule) || among(rule, "item.") {
		return nil
	}
	if protocol.Preset(version).Pools && !among(rule, "supersede.") {
		settings = append(settings, inPool, laterStage)
	}
	// The others are about what becomes of a deal, which the rules for one field of the reply do not decide.
	if rule.ShowsIn == "" && !among(rule, "reject.changes_nothing", "channel.", "tick.advances") {
		for _, w := range ways {
			settings = append(settings, w.setting(version))
		}
		if rule.Error == nil {
			settings = append(settings, afterATick)
		}
	}
	return append(settings, histories(rule, version)...)
}

func among(rule *model.Rule, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(rule.ID, prefix) })
}

var inPool = setting{name: ".in_pool", sentence: " Here, in a pool with unequal amounts and a quorum short of all.", fits: func(now moment) bool {
	d := now.before
	unequal := func(m model.Member) bool { return m.Terms != nil && m.Terms.Cash != d.Terms.Cash }
	return d.Terms.Quorum < len(d.Members) && slices.ContainsFunc(d.Members, unequal)
}}

var laterStage = setting{name: ".later_stage", sentence: " Here, in a later stage whose amount is not the first's.", fits: func(now moment) bool {
	d := now.before
	return d.Stage > 1 && d.Members[0].Owes(d.Stage) != d.Members[0].Owes(1)
}}

// afterATick is for the messages that leave the due alone. Those that set it have the cases of deadline.restarts.
var afterATick = setting{name: ".after_a_tick", sentence: " Here, after time has passed, the due stays as it was.", fits: func(now moment) bool {
	d := now.before
	left := d.Due - now.Now
	return now.Reply.OK && !now.after.State.Closed() && !now.Rules.Has(model.Lookup("deadline.restarts")) &&
		now.Now > 0 && left != d.Terms.Deadline && left != d.Terms.Expires
}}

// histories are the settings in which a rule reads what earlier tries and stages left behind.
func histories(rule *model.Rule, version protocol.Version) (settings []setting) {
	add := func(name, sentence string, fits func(moment) bool) {
		settings = append(settings, setting{name, sentence, fits, true})
	}
	staged := protocol.Preset(version).Graduated
	switch {
	case among(rule, "disclosure.adds_evidence"):
		for _, kind := range []string{"claims", "artifacts"} {
			add("."+kind+"_of_earlier_try", " Here, the "+kind+" of an earlier try still count.", func(now moment) bool {
				return now.before.Stage == 1 && needsEarlier(kind, now)
			})
			if staged {
				add("."+kind+"_of_earlier_stage", " Here, the "+kind+" of an earlier stage still count.", func(now moment) bool {
					return now.before.Tries == 0 && needsEarlier(kind, now)
				})
			}
		}
	case among(rule, "evidence."):
		add(".of_earlier_try", " Here, that changes the result of an item that an earlier try had met.", func(now moment) bool {
			return now.before.Stage == 1 && slices.ContainsFunc(now.before.StageItems(), func(item protocol.Item) bool {
				return now.before.Evidence.Judge(item) == protocol.Pass && now.after.Evidence.Judge(item) != protocol.Pass
			})
		})
	case among(rule, "verdict.pass", "verdict.inconclusive", "close.pays_"):
		add(".after_a_retry", " Here, after an inconclusive verdict in the same stage.", func(now moment) bool { return now.before.Tries > 0 })
	}
	if staged && among(rule, "verdict.inconclusive", "verdict.third_inconclusive") {
		add(".tries_start_afresh", " Here, an inconclusive verdict of an earlier stage does not count.", func(now moment) bool {
			return now.before.Tries > 0 && now.retries > now.before.Tries
		})
	}
	return settings
}

// needsEarlier reports whether a disclosure brings claims, or artifacts, and its audit would differ without the earlier ones.
func needsEarlier(kind string, now moment) bool {
	own, other := disclosed(now.message), now.after.Evidence
	if kind == "claims" {
		other.Claims = own.Claims
	} else {
		other.Artifacts = nil
		for _, a := range own.Artifacts {
			put(&other, a)
		}
	}
	return len(now.message.Get(kind).Items()) > 0 && judgesOtherwise(other, now.after)
}
