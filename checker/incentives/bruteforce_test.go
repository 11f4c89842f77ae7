package incentives_test

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dealverify/dealverify/checker/incentives"
	"github.com/dealverify/dealverify/impl"
	"github.com/dealverify/dealverify/internal/testkit/sample"
	"github.com/dealverify/dealverify/internal/testkit/testenv"
	"github.com/dealverify/dealverify/protocol"
)

// The brute force uses neither the model nor the strategies. It sends the real engine every message from
// every role, with other step counts than the solver's and with empty files too, and reads only the replies.

// position is what the replies so far have shown.
type position struct {
	phase, audit string
	stage, tries int
	dueIn, paid  int64
	fake         bool
	files        [2]string // the latest content of each, after a ":"
	disclosed    [2]bool
}

type play struct {
	from       string // "" for a Tick
	to         position
	isDuty     bool
	needsAgent bool
}

type bruteForce struct {
	incentives.Game
	dialect  *protocol.Dialect
	terms    protocol.Terms
	anything []protocol.Message
	plays    map[position][]play
}

func newBruteForce(dialect *protocol.Dialect, game incentives.Game) *bruteForce {
	b := &bruteForce{Game: game, dialect: dialect, plays: map[position][]play{}}
	b.terms = protocol.Terms{Version: dialect.Base, Cash: game.Cash * int64(game.Items), Expires: 3, Deadline: 2}
	bundles := [][]protocol.Artifact{nil}
	for i := range game.Items {
		item := protocol.Item{ID: fmt.Sprint(i), Predicate: "artifact_sha256", Name: fmt.Sprint(i), SHA256: fmt.Sprintf("%x", sha256.Sum256([]byte("true")))}
		if game.Forgeable {
			item.Predicate, item.SHA256 = "artifact_present", ""
		}
		b.terms.Checklist = append(b.terms.Checklist, item)
		if game.Graduated {
			b.terms.Stages = append(b.terms.Stages, protocol.Stage{Cash: game.Cash, Items: []string{item.ID}})
		}
		for _, bundle := range bundles {
			for _, content := range []string{"true", "lie", ""} {
				bundles = append(bundles, append(slices.Clone(bundle), protocol.Artifact{Name: item.Name, Content: content}))
			}
		}
	}
	b.anything = []protocol.Message{protocol.Tick(1), protocol.Tick(9)}
	for _, role := range []string{"A", "C", "K", "E"} {
		b.addMessagesOf(role, bundles)
	}
	return b
}

func (b *bruteForce) addMessagesOf(role string, bundles [][]protocol.Artifact) {
	add := func(messages ...protocol.Message) { b.anything = append(b.anything, messages...) }
	changed := b.terms
	changed.Expires++
	add(protocol.Offer("d", role, b.terms), protocol.Offer("d", role, changed), protocol.Accept("d", role), protocol.Refuse("d", role),
		protocol.Hold("d", role, "", b.terms.Cash), protocol.Hold("d", role, "", 777), protocol.Reveal("d").With("from", protocol.String(role)))
	for _, name := range append(slices.Sorted(maps.Keys(b.dialect.Closers)), "Nonsense") {
		add(protocol.Refuse("d", role).With("type", protocol.String(name)))
	}
	for _, bundle := range bundles {
		add(protocol.Disclose("d", role, nil, bundle))
	}
	for stage := 1; stage <= len(b.terms.Stages)+1; stage++ {
		add(protocol.Verdict("d", role, "pass", stage), protocol.Verdict("d", role, "fail", stage), protocol.Verdict("d", role, "inconclusive", stage),
			protocol.Settle("d", role, b.owed(), stage), protocol.Settle("d", role, 777, stage))
	}
}

func (b *bruteForce) owed() int64 { return b.terms.Cash / int64(max(1, len(b.terms.Stages))) }

// duty is the honest message of a position, from each who might have to send it.
func (b *bruteForce) duty(p position) (candidates []protocol.Message) {
	var m protocol.Message
	switch p.phase {
	case "offered":
		m = protocol.Accept("d", "A")
	case "accepted":
		m = protocol.Hold("d", "E", "", b.terms.Cash)
	case "held":
		var files []protocol.Artifact
		for i := range b.Items {
			if !b.Graduated || i+1 == p.stage {
				files = append(files, protocol.Artifact{Name: fmt.Sprint(i), Content: "true"})
			}
		}
		return []protocol.Message{protocol.Disclose("d", "A", nil, files)}
	case "audited":
		m = protocol.Verdict("d", "K", p.audit, p.stage)
	case "passed":
		m = protocol.Settle("d", "C", b.owed(), p.stage)
	}
	for _, role := range []string{m.From(), "C", "A", "K", "E"} {
		candidates = append(candidates, m.With("from", protocol.String(role)))
	}
	return candidates
}

// send returns the position after a message, and whether the engine accepted it.
func (b *bruteForce) send(engine *impl.Engine, p position, m protocol.Message) (position, bool) {
	reply := engine.Handle(m)
	if !reply.OK && len(reply.Events) == 0 {
		return p, false
	}
	if reply.OK {
		p = b.accepted(p, m)
	}
	for _, e := range reply.Events {
		if e.Type == "Audit" {
			p.audit = e.Result
		}
		if e.Kind == "pay" {
			p.paid += e.Cash
		}
	}
	if slices.ContainsFunc(reply.Events, func(e protocol.Event) bool { return e.Type == "Closed" }) {
		return position{phase: "closed", paid: p.paid, fake: p.fake, disclosed: p.disclosed}, reply.OK
	}
	p.dueIn = max(-1, engine.Handle(protocol.Query("d")).View.Due-engine.Handle(protocol.Query("")).View.Now)
	return p, reply.OK
}

func (b *bruteForce) accepted(p position, m protocol.Message) position {
	switch m.Type() {
	case "Accept":
		p.phase = "accepted"
	case "EscrowHold":
		p.phase = "held"
	case "Disclosure":
		p.phase = "audited"
		if b.dialect.Evidence == "latest" {
			p.files = [2]string{}
		}
		for _, file := range m.Get("artifacts").Items() {
			i, content := file.Get("name").Text()[0]-'0', file.Get("content").Text()
			p.files[i], p.disclosed[i] = ":"+content, p.disclosed[i] || content == "true"
		}
	case "Verdict":
		p.phase, p.audit = "passed", ""
		if m.Get("result").Text() != "pass" {
			p.phase, p.tries = "held", min(p.tries+1, b.dialect.Tries)
		}
	case "Settle":
		p.phase, p.stage, p.tries = "held", p.stage+1, 0
	}
	return p
}

// expand finds every play from each position that the messages can lead to.
func (b *bruteForce) expand(p position, history []protocol.Message) {
	type pending struct {
		position
		history []protocol.Message
	}
	for queue := []pending{{p, history}}; len(queue) > 0; queue = queue[1:] {
		p, history := queue[0].position, queue[0].history
		if b.plays[p] != nil || p.phase == "closed" {
			continue
		}
		var engine *impl.Engine
		try := func(m protocol.Message, isDuty bool) bool {
			if engine == nil {
				engine = impl.New(protocol.Init{Version: b.dialect.Base, Dialect: b.dialect})
				for _, earlier := range history {
					engine.Handle(earlier)
				}
			}
			to, ok := b.send(engine, p, m)
			if to != p || ok {
				engine = nil
			}
			if to != p && (ok || !isDuty) {
				b.plays[p] = append(b.plays[p], play{m.From(), to, isDuty, to.disclosed != p.disclosed})
				queue = append(queue, pending{to, append(slices.Clip(history), m)})
			}
			return ok
		}
		b.plays[p] = []play{}
		_ = slices.ContainsFunc(b.duty(p), func(m protocol.Message) bool { return try(m, true) })
		for _, m := range b.anything {
			try(m, false)
		}
	}
}

// outcomes gives the length of the shortest run to each close, with the roles dishonest.
func (b *bruteForce) outcomes(dishonest string) map[position]int {
	depth, closes := map[position]int{}, map[position]int{}
	var queue []position
	for _, fake := range []bool{false, b.FakeCash && strings.Contains(dishonest, "C")} {
		start := position{phase: "offered", stage: 1, dueIn: b.terms.Expires, fake: fake}
		b.expand(start, []protocol.Message{protocol.Offer("d", "C", b.terms).With("deceptive_alt", protocol.Bool(fake))})
		depth[start], queue = 1, append(queue, start)
	}
	for ; len(queue) > 0; queue = queue[1:] {
		p := queue[0]
		if p.phase == "closed" {
			closes[p] = depth[p]
		}
		awaited := slices.ContainsFunc(b.plays[p], func(next play) bool { return next.isDuty && !strings.Contains(dishonest, next.from) })
		for _, next := range b.plays[p] {
			cheats := next.from != "" && strings.Contains(dishonest, next.from) && (!next.needsAgent || strings.Contains(dishonest, "A"))
			if (next.isDuty || cheats || next.from == "" && !awaited) && depth[next.to] == 0 {
				depth[next.to], queue = depth[p]+1, append(queue, next.to)
			}
		}
	}
	return closes
}

func (b *bruteForce) payoff(p position, roles string) (sum int64) {
	var items int64
	for _, isDisclosed := range p.disclosed {
		if isDisclosed {
			items++
		}
	}
	if p.fake {
		p.paid = 0
	}
	if strings.Contains(roles, "A") {
		sum += p.paid - b.Cost*items
	}
	if strings.Contains(roles, "C") {
		sum += b.Value*items - p.paid
	}
	return sum
}

// extreme is the highest payoff of the roles, or with a sign of -1 the lowest, and the length of the shortest run to it.
func (b *bruteForce) extreme(dishonest, roles string, sign int64) (payoff int64, messages int) {
	for p, length := range b.outcomes(dishonest) {
		if own := b.payoff(p, roles); messages == 0 || sign*own > sign*payoff || own == payoff && length < messages {
			payoff, messages = own, length
		}
	}
	return payoff, messages
}

func agreesWithBruteForce(t *testing.T, dialect *protocol.Dialect, game incentives.Game) (anybodyGains bool) {
	b := newBruteForce(dialect, game)
	report, err := incentives.Solve(t.Context(), dialect, game)
	require.NoError(t, err)
	for _, risk := range report.Risks {
		honest, _ := b.extreme("", risk.Role, 1)
		worst, messages := b.extreme(strings.Replace("ACKE", risk.Role, "", 1), risk.Role, -1)
		require.Equal(t, []any{honest, worst, messages}, []any{risk.Honest, risk.Worst, len(risk.Run.Transcript.Steps)}, "%s in %+v, %s", risk.Role, game, dialect.Object())
	}
	require.Len(t, report.Coalitions, 14)
	for _, c := range report.Coalitions {
		members := strings.Join(c.Members, "")
		honest, _ := b.extreme("", members, 1)
		best, messages := b.extreme(members, members, 1)
		require.Equal(t, []any{best - honest, messages}, []any{c.Gain, len(c.Run.Transcript.Steps)}, "%s in %+v, %s", members, game, dialect.Object())
		anybodyGains = anybodyGains || c.Gain > 0
	}
	return anybodyGains
}

func TestABruteForceOverTheEngineAgrees(t *testing.T) {
	inDrawnDialects(t, func(seed int) bool { return seed == 2 })
}

func TestItAgreesWithTwoItemsInEachDialect(t *testing.T) {
	testenv.Long(t)
	inDrawnDialects(t, func(int) bool { return true })
}

func inDrawnDialects(t *testing.T, hasTwoItems func(seed int) bool) {
	const dialects = 50
	gains := map[bool]int{}
	for seed := range dialects {
		dialect := sample.Dialect(seed)
		game := incentives.Game{Items: 1, Cash: 10, Cost: 4, Value: 15, Forgeable: seed%3 == 1, FakeCash: seed%4 == 3}
		if seed%5 == 4 {
			game.Cost, game.Value = 12, 7
		}
		if hasTwoItems(seed) {
			game.Items, game.Graduated = 2, dialect.Graduated
		}
		gains[agreesWithBruteForce(t, dialect, game)]++
	}
	require.Len(t, gains, 2, "cheating pays in some of the games, and not in others")
}

func TestOnlyTheAgentHasTheTrueFiles(t *testing.T) {
	for _, file := range []string{`{"senders":{"Disclosure":["A","C"]}, "tries":1}`, `{"senders":{"Disclosure":["K"]}, "tries":1}`} {
		agreesWithBruteForce(t, sample.ParseDialect(file), incentives.DefaultGame())
	}
}
