// The drills in this file put each near miss wherever the protocol compares two strings.

package generators

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dealverify/dealverify/internal/tree"
	"github.com/dealverify/dealverify/protocol"
)

// batchSize is how many items or members a deal takes at once. No target omits a list of this length.
const batchSize = 8

// nameMisses are the near misses that the target takes as names, shuffled.
// A pattern matches only one way round, so it comes both ways. Any other pair comes one way, at random.
func (s *script) nameMisses() (pairs []nearMiss) {
	for _, pair := range nearMisses {
		switch {
		case !s.takesName(pair.wanted) || !s.takesName(pair.given):
		case pair.wanted == patterns[0]:
			pairs = append(pairs, pair, pair.reversed())
		default:
			pairs = append(pairs, pick(s.dice, pair, pair.reversed()))
		}
	}
	return shuffled(s.dice, pairs)
}

func (s *script) takesName(name string) bool { return !s.omits(oddText) || !isOddName(name) }

// confusedEvidence audits each near miss, both ways round, by each predicate.
func (s *script) confusedEvidence() {
	for _, predicate := range s.predicates {
		pairs := shuffled(s.dice, nearMisses)
		if predicate == protocol.ArtifactPresent {
			pairs = s.nameMisses()
		}
		for _, pair := range pairs {
			pairs = append(pairs, pair.reversed())
		}
		for _, batch := range batches(pairs, predicate) {
			s.auditNearMisses(predicate, batch)
		}
	}
	s.auditNearDigests()
}

// auditNearDigests asks for hashes that each differ from the content's in one digit, from the first to the last.
func (s *script) auditNearDigests() {
	var checklist []protocol.Item
	for i, id := range numbered("i", batchSize) {
		doc := ownDocument(id)
		at := i * (len(doc.sha256) - 1) / (batchSize - 1)
		other := "0"
		if doc.sha256[at] == '0' {
			other = "1"
		}
		doc.sha256 = doc.sha256[:at] + other + doc.sha256[at+1:]
		checklist = append(checklist, itemFor(id, &doc, protocol.ArtifactSHA256))
	}
	s.disclose(s.open(payer, s.terms(1, checklist...)), evidenceFor(checklist))
}

// batches keeps apart the pairs of which one's evidence would meet the other's item.
func batches(pairs []nearMiss, predicate string) (all [][]nearMiss) {
	sharesEvidence := predicate == protocol.ClaimContains || predicate == protocol.ArtifactPresent
	for _, pair := range pairs {
		clashes := func(other nearMiss) bool {
			return sharesEvidence && (strings.Contains(pair.given, other.wanted) || strings.Contains(other.given, pair.wanted))
		}
		i := slices.IndexFunc(all, func(batch []nearMiss) bool { return len(batch) < batchSize && !slices.ContainsFunc(batch, clashes) })
		if i < 0 {
			i = len(all)
			all = append(all, nil)
		}
		all[i] = append(all[i], pair)
	}
	return all
}

// auditNearMisses discloses what is given in one deal, and what is wanted in another.
func (s *script) auditNearMisses(predicate string, pairs []nearMiss) {
	var checklist []protocol.Item
	var given, wanted disclosure
	for i, pair := range pairs {
		id := "i" + strconv.Itoa(i+1)
		checklist = append(checklist, pair.item(id, predicate))
		given.show(pair.reversed().item(id, predicate), pair.given)
		wanted.show(checklist[i], pair.wanted)
	}
	s.disclose(s.open(payer, s.terms(1, checklist...)), given)
	s.disclose(s.open(payer, s.terms(1, checklist...)), wanted)
}

// confusedKeys has a deal for each string, which is its id and its payer's name. Its two items are named by the string and by a near miss of it.
func (s *script) confusedKeys() {
	var names []string
	relatives, funds := map[string]string{}, map[string]int64{}
	for _, pair := range s.nameMisses() {
		for _, way := range []nearMiss{pair, pair.reversed()} {
			if relatives[way.wanted] == "" {
				names = append(names, way.wanted)
				relatives[way.wanted] = way.given
			}
		}
	}
	for i, name := range names {
		if s.chance(chanceOfFundingNearMiss) {
			funds[name] = int64(i + 1)
		}
	}
	s.fund(funds)
	for i, name := range names {
		checklist := []protocol.Item{itemFor(name, &documents[0], s.predicates[0]), itemFor(relatives[name], &documents[1], s.predicates[0])}
		s.send(protocol.Accept(name, relatives[name]))
		s.openAs(name, name, s.terms(int64(i+1), checklist...))
		s.advance(name, protocol.Held)
		s.disclose(name, disclosure{claims: []string{documents[0].content}, artifacts: []protocol.Artifact{{Name: documents[0].name, Content: documents[0].content}}})
		s.query(pick(s.dice, name, relatives[name]))
	}
	s.queryLedger()
	s.tick(ampleSteps + 1)
	s.queryLedger()
	for _, name := range names {
		s.send(pick(s.dice, protocol.Accept(name, protocol.RoleAgent), protocol.Reveal(name)))
	}
}

// openAs opens a deal with the id, now and then by superseding another.
func (s *script) openAs(id, from string, terms protocol.Terms) {
	if s.chance(chanceOfOpeningBySupersede) {
		old := s.open(from, terms)
		superseded := s.send(protocol.Supersede(old, from, id, terms))
		if superseded {
			return
		}
	}
	s.send(protocol.Offer(id, from, terms))
}

// confusedParties gives each role one string of a pair, and has the other speak for it. Every pair plays every role.
func (s *script) confusedParties() {
	pairs := s.nameMisses()
	for i := range pairs {
		role := func(n int) nearMiss { return pairs[(i+n)%len(pairs)] }
		terms := s.terms(1)
		if !s.omits(protocol.FeatureNamedRoles) {
			terms.Agent, terms.Checker, terms.Escrow = role(1).wanted, role(2).wanted, role(3).wanted
		}
		id := s.open(role(0).wanted, terms)
		for _, turn := range []struct {
			state protocol.State
			key   string
			role  int
		}{
			{protocol.Offered, "from", 1}, {protocol.Accepted, "from", 3}, {protocol.Accepted, "payer", 0},
			{protocol.Adjudicating, "from", 2}, {protocol.Settling, "from", 0},
		} {
			if d := s.advance(id, turn.state); d != nil {
				s.sendUnlessClosing(NextIn(s.dialect, d).With(turn.key, protocol.String(role(turn.role).given)))
			}
		}
		s.settle(id)
	}
	s.queryLedger()
}

// termFields each put a string into the terms.
var termFields = []func(t *protocol.Terms, text string){
	func(t *protocol.Terms, text string) { t.Agent = text },
	func(t *protocol.Terms, text string) { t.Checklist[0].ID = text },
	func(t *protocol.Terms, text string) {
		t.Checklist[0] = nearMiss{wanted: text}.item("i1", protocol.ArtifactPresent)
	},
	func(t *protocol.Terms, text string) {
		t.Checklist[0] = nearMiss{wanted: text}.item("i1", protocol.ClaimContains)
	},
}

// confusedTerms changes each kind of string in the terms for its near miss, and gives the two to different roles or stages.
func (s *script) confusedTerms() {
	for _, pair := range s.nameMisses() {
		for _, set := range termFields {
			terms := s.terms(1)
			set(&terms, pair.wanted)
			s.offerMutated(terms, func(t *protocol.Terms) { set(t, pair.given) })
		}
		terms := s.terms(1)
		if s.has(graduated) {
			terms = s.staged(2, []protocol.Item{itemFor(pair.wanted, &documents[0], s.predicates[0]), itemFor(pair.given, &documents[1], s.predicates[0])})
		}
		terms.Agent = pair.given
		s.open(pair.wanted, terms)
	}
}

// confusedJoins has a pool's second member bring an item with the near miss of the first's content, and then of its id.
func (s *script) confusedJoins() {
	if !s.has(pool) || s.dialect.PoolOffers != protocol.PoolOffersEach {
		return
	}
	members := plainNames.payers[:2]
	for _, pair := range s.nameMisses() {
		bringing := func(id string, n nearMiss) protocol.Terms {
			terms := s.terms(1, n.item(id, s.predicates[0]))
			terms.Pool = members
			return terms
		}
		id := s.open(members[0], bringing(pair.wanted, pair))
		s.sendUnlessClosing(protocol.Offer(id, members[1], bringing(pair.wanted, pair.reversed())))
		s.send(protocol.Offer(id, members[1], bringing(pair.given, pair.reversed())))
	}
}

// confusedMembers has both strings of each pair in one pool, which needs every member's Settle.
func (s *script) confusedMembers() {
	for _, family := range shuffled(s.dice, confusions) {
		others := slices.DeleteFunc(slices.Clone(family[1:]), func(name string) bool { return !s.takesName(name) })
		for some := range slices.Chunk(others, batchSize-1) {
			s.pool(append(some, family[0]), poolPlan{quorum: len(some) + 1, ending: settledByAll})
		}
	}
}

// joinedKeys makes different lists that read the same once their parts are joined, for each separator.
func (s *script) joinedKeys() {
	for i, sep := range shuffled(s.dice, separators) {
		left, middle, right := "p"+strconv.Itoa(i), "q", "r"+strconv.Itoa(i)
		heads, tails := [2]string{left, left + sep + middle}, [2]string{middle + sep + right, right}
		s.collidingDeals(heads, tails)
		s.collidingDeals(tails, heads)
		if slices.Contains(s.predicates, protocol.ClaimContains) {
			item := nearMiss{wanted: middle + sep + right}.item("i1", protocol.ClaimContains)
			s.disclose(s.open(payer, s.terms(1, item)), disclosure{claims: []string{middle, right}})
		}
		item := protocol.Item{ID: "i1", Predicate: protocol.ArtifactContains, Name: left, Text: middle + sep + right}
		s.offerMutated(s.terms(1, item), func(t *protocol.Terms) { t.Checklist[0].Name, t.Checklist[0].Text = left+sep+middle, right })
		terms := s.terms(1)
		terms.Agent, terms.Checker = left, middle+sep+right
		s.offerMutated(terms, func(t *protocol.Terms) { t.Agent, t.Checker = left+sep+middle, right })
		if s.has(pool) {
			terms = s.terms(batchSize)
			terms.Pool = []string{payer, left, middle + sep + right}
			s.offerMutated(terms, func(t *protocol.Terms) { t.Pool = []string{payer, left + sep + middle, right} })
		}
	}
}

// collidingDeals takes two deals along side by side. Each one's name is its payer's, its item's and its artifact's.
// The second is first given no evidence, and must not find the other's.
func (s *script) collidingDeals(ids, names [2]string) {
	for i, id := range ids {
		doc := documents[0]
		doc.name = names[i]
		terms := s.terms(int64(batchSize+i), itemFor(names[i], &doc, s.predicates[0]))
		if s.has(pool) {
			terms.Pool = []string{names[i], payer}
		}
		s.send(protocol.Offer(id, names[i], terms))
		s.advance(id, protocol.Held)
	}
	s.advance(ids[0], protocol.Adjudicating)
	if s.canRetry() {
		s.disclose(ids[1], disclosure{})
		s.retry(ids[1])
	}
	for _, id := range ids {
		if d := s.advance(id, protocol.Settling); d != nil {
			s.query(id)
			s.send(s.honest.settle(d, &d.Members[0], 1))
		}
	}
	for _, id := range ids {
		s.settle(id)
	}
}

// confusedKeywords spoils each keyword and hash of a deal's messages, in each way.
func (s *script) confusedKeywords() {
	offer := protocol.Offer(s.newID(), payer, s.terms(1, itemFor("i1", &documents[0], s.predicates[len(s.predicates)-1])))
	offer = tree.Set(offer, protocol.String("lump"), "consideration", "mode")
	s.sendKeywordMisses(offer, "type", "protocol_version", "channel", "predicate", "sha256", "mode")
	id := s.open(payer, s.terms(1))
	if d := s.advance(id, protocol.Adjudicating); d != nil {
		s.sendKeywordMisses(NextIn(s.dialect, d), "result")
	}
	s.settle(id)
	if d := s.world.Deal(id); d != nil {
		s.sendKeywordMisses(s.honest.reveal(d), "from")
	}
}

func (s *script) sendKeywordMisses(m protocol.Message, keys ...string) {
	for _, key := range keys {
		for _, miss := range keywordMisses {
			spoiled := tree.Map(m, func(n tree.Node) (protocol.Value, bool) {
				if n.Key != key || len(n.Value.Text()) < 2 {
					return tree.Keep()
				}
				return protocol.String(miss(n.Value.Text())), true
			})
			s.sendUnlessChanging(spoiled)
		}
	}
}

// nearMissRun is an ordinary run, with all its attacks, whose names are one family of near misses and whose numbers and spellings are of any kind.
func (s *script) nearMissRun() {
	family := shuffled(s.dice, pick(s.dice, confusions...))
	restyle := func(st *style) {
		st.names.payers, st.names.deals, st.names.items = slices.Concat(family, plainNames.payers), family, family
		st.cashUnit = s.anyNumber(maxAmount / 4)
	}
	s.run = generate(s.Choices, s.config, restyle)
	s.run.drilled = true
	for i, m := range s.run.Messages {
		s.run.Messages[i] = s.anySpelling(m)
	}
}
