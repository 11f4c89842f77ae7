// This file has the themes. Each sets several things of a style at once, for bugs that need them together.

package generators

var themes = weighted[func(dice, *style)]{
	{1, mutationsTheme},
	{2, longChecklistsTheme},
	{2, tightFundsTheme},
	{1, collidingKeysTheme},
	{1, malformedTheme},
}

const (
	// shortRun is the most length of a run whose messages are slow, or whose deals hardly matter.
	shortRun = 16
	// fewExtraItems give a mutation something to change, and make no checklist long.
	fewExtraItems = 2
	// manyExtraItems must be above fewExtraItems, by which planNewDeal knows a run with long checklists.
	manyExtraItems = 7

	collidingRunLength            = 8
	collidingSwitchChance percent = 70
	malformedThemeChance  percent = 70
)

// mutationsTheme tries many mutations, at two messages each.
func mutationsTheme(_ dice, s *style) {
	s.onlyMutations = true
	s.openDeals = 1
	s.extraItems = fewExtraItems
	s.shapeWeights = shapeWeights{lump: 1, graduated: 2, pool: 1}
	s.probeChance = 0
	s.avoidDistractions()
}

// longChecklistsTheme tests many items at once, since an audit reports on each.
func longChecklistsTheme(_ dice, s *style) {
	s.documents = documents
	s.extraItems = manyExtraItems
	s.length = min(s.length, shortRun)
	s.avoidDistractions()
}

func tightFundsTheme(_ dice, s *style) {
	s.limitedFunds = true
	s.avoidDistractions()
}

// collidingKeysTheme has two deals whose id and payer read the same when they are joined into
// one key: deal "1" of payer "1:1", and deal "1:1" of payer "1".
func collidingKeysTheme(d dice, s *style) {
	suffix := pick(d, keySeparators...) + "1"
	colliding := []string{"1", "1" + suffix, "1" + suffix + suffix, "1" + suffix + suffix + suffix}
	s.names.deals = colliding
	s.names.payers = colliding
	s.names.items = colliding
	s.names.payersAlternate = true
	s.length = collidingRunLength
	s.openDeals = 2
	s.switchChance = collidingSwitchChance
	s.sameTermsChance = 0
	s.avoidDistractions()
}

var keySeparators = []string{"", "", ":", ":", "-", "/", "_", "|"}

func malformedTheme(_ dice, s *style) {
	s.formAttackChance = malformedThemeChance
	s.length = min(s.length, shortRun)
}

// avoidDistractions leaves the run's messages to its theme.
func (s *style) avoidDistractions() {
	s.formAttackChance = 0
	s.supersedeChance = 0
}
