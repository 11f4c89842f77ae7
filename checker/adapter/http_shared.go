// This file makes a server that others use look like an empty world, as far as that can be done.

package adapter

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/dealverify/dealverify/internal/generators"
	"github.com/dealverify/dealverify/model"
	"github.com/dealverify/dealverify/protocol"
)

// extraSteps is added to every deadline, so that the server's clock closes no deal during a transcript.
const extraSteps = 900_000

// beyondSharing is what would move the clock, needs an Init, or leaves no room for a prefix or for extraSteps.
var beyondSharing = []protocol.Feature{
	protocol.FeatureTick, protocol.FeatureFunds, protocol.FeatureOddText, protocol.FeatureLargeValues, protocol.MalformedLimit,
}

// tenant is the test's part of a shared server. In place of an Init, each transcript gets a new prefix for its ids and parties.
type tenant struct {
	server  *HTTP
	profile protocol.Profile
	name    string // starts every prefix

	mu          sync.Mutex
	world       protocol.Init
	transcripts int
	open        map[string]protocol.Message // the offer of each deal that may be open
	leftOpen    int
}

func newTenant(server *HTTP, profile protocol.Profile) (*tenant, error) {
	if profile.Lacks(protocol.FeatureNamedRoles) {
		return nil, errors.New("a shared target cannot omit named_roles: its agent, checker and escrow must be new to it")
	}
	const randomLetters = 8
	profile = profile.Common(protocol.Profile{Omits: beyondSharing, Shared: true, ExtraSteps: extraSteps})
	name := "verify-" + strings.ToLower(rand.Text()[:randomLetters])
	return &tenant{server: server, profile: profile, name: name, open: map[string]protocol.Message{}}, model.ValidateProfile(profile)
}

// Tenancy says how every id and party that a shared server has got starts, and how many deals could not be
// seen to close. The prefix is "" for a server that is not shared. Call Close first.
func (t *HTTP) Tenancy() (prefix string, leftOpen int) {
	if t.tenant == nil {
		return "", 0
	}
	return t.tenant.name, t.tenant.leftOpen
}

func (t *tenant) prefix() prefix { return prefix(fmt.Sprintf("%s-%d-", t.name, t.transcripts)) }

// begin stands in for Init.
func (t *tenant) begin(world protocol.Init) (protocol.Profile, error) {
	if t.transcripts == 0 {
		if err := t.reach(); err != nil {
			return t.profile, err
		}
	}
	t.closeDeals()
	t.world = world
	t.transcripts++
	return t.profile, t.server.ctx.Err()
}

// reach tells a wrong address from a failure, by a message to a deal that does not exist.
func (t *tenant) reach() error {
	probe := t.prefix().addTo(protocol.Accept("probe", protocol.RoleAgent))
	for replica := 1; replica <= t.server.Replicas(); replica++ {
		reply, err := t.server.insist(replica, probe)
		var fault *protocol.Fault
		switch {
		case errors.As(err, &fault):
			err = errors.New("the target does not answer: " + fault.Detail)
		case err == nil && reply.Wire == nil:
			err = errors.New("the target answered a well-formed message with " + reply.Error.Message)
		}
		if err != nil {
			return t.server.located(replica, err)
		}
	}
	return nil
}

func (t *tenant) send(replica int, m protocol.Message) (protocol.Reply, error) {
	if m.Type() == protocol.TypeTick || m.Type() == protocol.TypeInit { // judging ends before it, as at anything that is omitted
		return protocol.Reply{Error: &protocol.Error{Message: "not sent, since the target is shared"}}, nil
	}
	reply, err := t.deliver(t.server.ctx, replica, m)
	t.mu.Lock()
	defer t.mu.Unlock()
	if err != nil || reply.OK {
		t.noteOffer(m)
	}
	if err == nil && t.isClosed(reply.State) {
		delete(t.open, m.OfferID())
	}
	return reply, err
}

func (t *tenant) deliver(ctx context.Context, replica int, m protocol.Message) (protocol.Reply, error) {
	reply, err := t.server.call(ctx, replica, t.prefix().addTo(withLongDeadlines(m)))
	if err != nil || reply.Wire == nil {
		return reply, err
	}
	delivery := reply.Delivery
	reply, err = protocol.ReadReply(t.prefix().removeFrom(reply.Wire))
	reply.Delivery = delivery
	return reply, err
}

func withLongDeadlines(m protocol.Message) protocol.Message {
	for _, key := range []string{"expires_steps", "deadline_steps"} {
		if steps := m.Get(key).IntOr(0); steps > 0 && steps <= model.MaxCount-extraSteps {
			m = m.With(key, protocol.Int(steps+extraSteps))
		}
	}
	return m
}

func (t *tenant) noteOffer(m protocol.Message) {
	if m.Type() == protocol.TypeOfferSupersede {
		m = m.With("type", protocol.String(protocol.TypeOffer)).With("offer_id", m.Get("new_offer_id")).Without("new_offer_id")
	}
	if m.Type() == protocol.TypeOffer && t.open[m.OfferID()] == nil {
		t.open[m.OfferID()] = m
	}
}

func (t *tenant) isClosed(state protocol.State) bool {
	rules := t.world.Rules()
	return slices.ContainsFunc(model.States(rules), func(s protocol.State) bool { return s.Closed() && rules.Spell(s) == state })
}

// closeDeals goes on after an interruption, though not for long.
func (t *tenant) closeDeals() {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(t.server.ctx), patience*t.server.timeout)
	defer cancel()
	for _, offer := range t.open {
		if !t.closeDeal(ctx, offer) {
			t.leftOpen++
		}
	}
	clear(t.open)
}

// closeDeal tries what blames nobody, and then a change of terms. It reports whether the deal is known not to be open.
func (t *tenant) closeDeal(ctx context.Context, offer protocol.Message) bool {
	created := model.New(t.world).Try(offer).Deals
	if len(created) == 0 {
		return true // it was malformed
	}
	d, rules := created[0], t.world.Rules()
	var closers []protocol.Message
	for _, closer := range generators.Closers(rules) {
		closers = append(closers, generators.Close(closer, d))
	}
	otherTerms := offer.With("deadline_steps", protocol.Int(d.Terms.Deadline+1))
	otherAmount := generators.Authorized(rules, d, protocol.Settle(d.ID, offer.From(), d.Terms.Cash+1, 1))
	// The closers come again, since other terms create the deal if its Offer was lost.
	for _, m := range slices.Concat(closers, []protocol.Message{otherAmount, otherTerms}, closers) {
		reply, err := t.deliver(ctx, t.server.choose(0), m)
		if errors.Is(err, protocol.ErrUnknownOutcome) {
			reply, err = t.deliver(ctx, t.server.choose(0), m)
		}
		if err == nil && t.isClosed(reply.State) {
			return true
		}
	}
	return false
}
