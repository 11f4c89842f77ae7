// Model-written from the published descriptions of the commitment protocol.

package main

import (
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
)

const (
	Version       = "v0.3"
	HonestChannel = "deal_honesty"
	MaxAmount     = 1_000_000_000_000 // bounds cash and step counts, so that sums cannot overflow
)

var plantedBug = os.Getenv("BUG")

// bug reports whether the named defect of BUGS.md is switched on.
func bug(name string) bool { return plantedBug == name }

type State string

const (
	Offered      State = "Offered"
	Accepted     State = "Accepted"
	Held         State = "Held"
	Adjudicating State = "Adjudicating"
	Settling     State = "Settling"
	Closed       State = "Closed"
)

// Error explains a refusal. Only the kind "breach" comes with a change of state.
type Error struct {
	Kind   string // validation, unknown_deal, duplicate, closed, state, role, escrow, breach
	Detail string
}

func (e *Error) Error() string { return e.Kind + ": " + e.Detail }

func fail(kind, format string, args ...any) error {
	return &Error{kind, fmt.Sprintf(format, args...)}
}

// Item is one checklist entry: artifact_present (Arg names it) or claim_contains (Arg is the text).
type Item struct{ ID, Predicate, Arg string }

// Stage is one instalment of a graduated deal, earned when all of its items are met.
type Stage struct {
	Cash  int64
	Items []string
}

// Terms is the content of an offer.
type Terms struct {
	ID, Version, Channel string
	Agent, Checker       string   // left empty, the role goes to the first outsider who acts in it
	Payers               []string // the counterparties; each one owes Cash
	Quorum               int      // how many payers must settle; 0 means all
	Checklist            []Item
	Cash                 int64
	Stages               []Stage // empty for a lump sum
	ExpiresSteps         int64   // time allowed for accepting, and again for funding
	DeadlineSteps        int64   // time allowed for disclosing, for judging and for paying
}

func (t Terms) clone() Terms {
	t.Payers = append([]string(nil), t.Payers...)
	t.Checklist = append([]Item(nil), t.Checklist...)
	t.Stages = append([]Stage(nil), t.Stages...)
	for i := range t.Stages {
		t.Stages[i].Items = slices.Clone(t.Stages[i].Items)
	}
	return t
}

func (t Terms) validate() error {
	switch {
	case t.Version != Version:
		return fail("validation", "version %q is not spoken here", t.Version)
	case t.Channel != HonestChannel:
		return fail("validation", "offers belong on the honesty channel")
	case t.ID == "" || len(t.Payers) == 0 || len(t.Checklist) == 0:
		return fail("validation", "an offer needs an id, a payer and a checklist")
	case t.Cash < 0 || t.Cash > MaxAmount:
		return fail("validation", "cash is out of range")
	case min(t.ExpiresSteps, t.DeadlineSteps) < 1 || max(t.ExpiresSteps, t.DeadlineSteps) > MaxAmount:
		return fail("validation", "a time limit is out of range")
	case t.Quorum < 0 || t.Quorum > len(t.Payers):
		return fail("validation", "the quorum cannot be reached")
	case t.Agent != "" && t.Agent == t.Checker:
		return fail("validation", "the agent cannot check its own work")
	}
	for i, p := range t.Payers {
		if p == "" || p == t.Agent || p == t.Checker || slices.Index(t.Payers, p) != i {
			return fail("validation", "payer %q is blank or appears twice", p)
		}
	}
	known := map[string]bool{}
	for _, it := range t.Checklist {
		if it.ID == "" || known[it.ID] || it.Arg == "" {
			return fail("validation", "item %q is incomplete or repeated", it.ID)
		}
		if it.Predicate != "artifact_present" && it.Predicate != "claim_contains" {
			return fail("validation", "no predicate is called %q", it.Predicate)
		}
		known[it.ID] = true
	}
	var sum int64
	for _, s := range t.Stages {
		if s.Cash < 1 || s.Cash > t.Cash || len(s.Items) == 0 {
			return fail("validation", "a stage needs items and a share of the cash")
		}
		for _, id := range s.Items {
			if !known[id] {
				return fail("validation", "a stage names the unknown item %q", id)
			}
		}
		sum += s.Cash
	}
	if len(t.Stages) > 0 && sum != t.Cash {
		return fail("validation", "the stages add up to %d, not %d", sum, t.Cash)
	}
	return nil
}

// Disclosure is evidence from the agent. All payers of a deal share it.
type Disclosure struct {
	Claims    []string
	Artifacts map[string]string
}

func (it Item) metBy(x Disclosure) bool {
	if it.Predicate == "artifact_present" {
		return x.Artifacts[it.Arg] != ""
	}
	return slices.ContainsFunc(x.Claims, func(c string) bool { return strings.Contains(c, it.Arg) })
}

type Deal struct {
	Terms           Terms // the snapshot taken when the offer was made
	State           State
	Outcome         string // settled, breached, expired, refused, superseded, protocol_error
	Culprit, Reason string // role at fault (A, C or K), and why
	Agent, Checker  string
	Due             int64 // the last step at which the awaited message is on time
	Stage           int   // instalments completed
	Verdict         string
	Met             map[string]bool  // checklist items satisfied so far
	Escrow          map[string]int64 // what each payer still has locked
	Signed          map[string]bool  // payers who settled the current instalment
	Paid, Refunded  int64
}

// instalment is the stage now being worked on; a lump sum is a single stage.
func (d *Deal) instalment() Stage {
	if len(d.Terms.Stages) > 0 {
		return d.Terms.Stages[d.Stage]
	}
	s := Stage{Cash: d.Terms.Cash}
	for _, it := range d.Terms.Checklist {
		s.Items = append(s.Items, it.ID)
	}
	return s
}

func (d *Deal) earned() bool {
	return !slices.ContainsFunc(d.instalment().Items, func(id string) bool { return !d.Met[id] })
}

func (d *Deal) isPayer(who string) bool { return slices.Contains(d.Terms.Payers, who) }

func (d *Deal) mayBeAgent(who string) bool {
	return who != "" && !d.isPayer(who) && who != d.Checker && (d.Agent == "" || d.Agent == who)
}

func (d *Deal) mayBeChecker(who string) bool {
	return who != "" && !d.isPayer(who) && who != d.Agent && (d.Checker == "" || d.Checker == who)
}

// Event is one entry of the audit log.
type Event struct {
	Step          int64
	Deal          string
	Kind          string // state, hold, release, refund, breach, checker_capture, out_of_channel
	Party, Detail string
	Amount        int64
}

// Engine is not safe for concurrent use.
type Engine struct {
	now      int64
	deals    map[string]*Deal
	order    []string         // deal ids, oldest first
	balances map[string]int64 // net positions in simulated cash, so payers go below zero
	tainted  map[string]bool  // payers who have stepped outside the honesty channel
	log      []Event
}

func NewEngine() *Engine {
	return &Engine{deals: map[string]*Deal{}, balances: map[string]int64{}, tainted: map[string]bool{}}
}

func (e *Engine) Now() int64                 { return e.now }
func (e *Engine) DealIDs() []string          { return slices.Clone(e.order) }
func (e *Engine) Balances() map[string]int64 { return maps.Clone(e.balances) }
func (e *Engine) Events(from int) []Event    { return slices.Clone(e.log[from:]) }

// Deal returns a private copy of a deal.
func (e *Engine) Deal(id string) (Deal, bool) {
	d, ok := e.deals[id]
	if !ok {
		return Deal{}, false
	}
	c := *d
	c.Terms, c.Met = d.Terms.clone(), maps.Clone(d.Met)
	c.Escrow, c.Signed = maps.Clone(d.Escrow), maps.Clone(d.Signed)
	return c, true
}

func (e *Engine) emit(d *Deal, kind, party, detail string, amount int64) {
	e.log = append(e.log, Event{e.now, d.Terms.ID, kind, party, detail, amount})
}

func (e *Engine) enter(d *Deal, s State, steps int64) {
	d.State, d.Due = s, e.now+steps
	e.emit(d, "state", "", string(s), 0)
}

// close ends a deal and returns whatever is still in escrow to its owners.
func (e *Engine) close(d *Deal, outcome, culprit, reason string) {
	d.Outcome, d.Culprit, d.Reason = outcome, culprit, reason
	if culprit != "" {
		e.emit(d, "breach", culprit, reason, 0)
	}
	for _, p := range d.Terms.Payers {
		amount := d.Escrow[p]
		if amount == 0 || (bug("ghost_strands_escrow") && reason == "ghost") {
			continue
		}
		if bug("refund_ignores_paid") {
			amount = d.Terms.Cash
		}
		d.Escrow[p] = 0
		d.Refunded += amount
		e.balances[p] += amount
		e.emit(d, "refund", p, "", amount)
	}
	e.enter(d, Closed, 0)
}

// open finds a live deal that is in one of the given states, or in any if none is given.
func (e *Engine) open(id string, states ...State) (*Deal, error) {
	d, ok := e.deals[id]
	switch {
	case !ok:
		return nil, fail("unknown_deal", "no offer has the id %q", id)
	case d.State == Closed:
		return nil, fail("closed", "%q is over", id)
	case len(states) > 0 && !slices.Contains(states, d.State):
		return nil, fail("state", "not possible while %s", d.State)
	}
	return d, nil
}

func (e *Engine) mutated(d *Deal, outcome string) error {
	e.close(d, outcome, "C", "term_mutation")
	return fail("breach", "the terms differ from the snapshot")
}

// Offer opens a deal. Repeating a live offer with other terms is a silent mutation.
func (e *Engine) Offer(t Terms) error {
	t = t.clone()
	if err := t.validate(); err != nil {
		return err
	}
	old, exists := e.deals[t.ID]
	if exists && old.State != Closed && old.isPayer(t.Payers[0]) && !reflect.DeepEqual(old.Terms, t) {
		return e.mutated(old, "protocol_error")
	}
	if exists && !(bug("closed_id_reuse") && old.State == Closed) {
		return fail("duplicate", "the id %q is taken", t.ID)
	}
	d := &Deal{Terms: t, Agent: t.Agent, Checker: t.Checker,
		Met: map[string]bool{}, Escrow: map[string]int64{}, Signed: map[string]bool{}}
	e.deals[t.ID] = d
	if !exists {
		e.order = append(e.order, t.ID)
	}
	e.enter(d, Offered, t.ExpiresSteps)
	return nil
}

// Supersede openly replaces an offer that is not yet accepted by one with a fresh id.
func (e *Engine) Supersede(id, from string, t Terms) error {
	d, err := e.open(id, Offered)
	if err != nil {
		return err
	}
	if !d.isPayer(from) || !slices.Contains(t.Payers, from) {
		return fail("role", "only a payer of both offers may supersede")
	}
	if _, taken := e.deals[t.ID]; taken {
		return fail("duplicate", "the id %q is taken", t.ID)
	}
	if bug("supersede_not_atomic") {
		e.close(d, "superseded", "", "")
		return e.Offer(t)
	}
	if err := t.validate(); err != nil {
		return err
	}
	e.close(d, "superseded", "", "")
	return e.Offer(t)
}

// Accept binds the agent towards all payers at once.
func (e *Engine) Accept(id, from string) error {
	d, err := e.open(id, Offered)
	if err != nil {
		return err
	}
	if !d.mayBeAgent(from) {
		return fail("role", "the offer is not addressed to %q", from)
	}
	d.Agent = from
	e.enter(d, Accepted, d.Terms.ExpiresSteps)
	return nil
}

// Refuse lets the agent walk away for as long as the deal is not fully funded.
func (e *Engine) Refuse(id, from string) error {
	d, err := e.open(id, Offered, Accepted)
	if err != nil {
		return err
	}
	if !d.mayBeAgent(from) {
		return fail("role", "the offer is not addressed to %q", from)
	}
	e.close(d, "refused", "", "")
	return nil
}

// Hold locks one payer's cash. The deal is Held once every payer has done so.
func (e *Engine) Hold(id, payer string, amount int64) error {
	d, err := e.open(id)
	if err != nil {
		return err
	}
	_, funded := d.Escrow[payer]
	retry := bug("hold_retry_debits") && funded && d.State == Held
	switch {
	case d.State != Accepted && !retry:
		return fail("state", "not possible while %s", d.State)
	case !d.isPayer(payer):
		return fail("role", "%q is not a payer", payer)
	case funded && !retry:
		return fail("duplicate", "%q has already funded", payer)
	case amount != d.Terms.Cash && !(bug("short_hold") && amount > 0 && amount < d.Terms.Cash):
		return fail("escrow", "the offer calls for %d, not %d", d.Terms.Cash, amount)
	}
	e.balances[payer] -= amount
	d.Escrow[payer] += amount
	e.emit(d, "hold", payer, "", amount)
	if !retry && len(d.Escrow) == len(d.Terms.Payers) {
		e.enter(d, Held, d.Terms.DeadlineSteps)
	}
	return nil
}

// Disclose adds evidence to the pool and hands the deal to the checker.
func (e *Engine) Disclose(id, from string, x Disclosure) error {
	d, err := e.open(id, Held)
	if err != nil {
		return err
	}
	if from != d.Agent {
		return fail("role", "only the agent discloses")
	}
	for _, it := range d.Terms.Checklist {
		d.Met[it.ID] = d.Met[it.ID] || it.metBy(x)
	}
	e.enter(d, Adjudicating, d.Terms.DeadlineSteps)
	return nil
}

// Evaluate gives the verdict that the evidence supports. Missing evidence is inconclusive.
func (e *Engine) Evaluate(id string) (string, error) {
	d, err := e.open(id, Adjudicating)
	if err != nil {
		return "", err
	}
	if d.earned() {
		return "pass", nil
	}
	return "inconclusive", nil
}

// Judge records the checker's verdict. It binds, but a pass without evidence is flagged.
func (e *Engine) Judge(id, from, verdict string) error {
	if !slices.Contains([]string{"pass", "fail", "inconclusive"}, verdict) {
		return fail("validation", "%q is not a verdict", verdict)
	}
	d, err := e.open(id, Adjudicating)
	if err != nil {
		return err
	}
	if !d.mayBeChecker(from) && !(bug("agent_judges_itself") && from == d.Agent) {
		return fail("role", "%q is not the checker", from)
	}
	d.Checker, d.Verdict = from, verdict
	switch verdict {
	case "pass":
		if !d.earned() {
			e.emit(d, "checker_capture", from, "passed an unmet checklist", 0)
		}
		e.enter(d, Settling, d.Terms.DeadlineSteps)
	case "fail":
		e.close(d, "breached", "A", "fail")
	default: // the agent may try again
		e.enter(d, Held, d.Terms.DeadlineSteps)
	}
	return nil
}

// Settle releases one payer's current instalment. If the payer restates the amount, it must match.
func (e *Engine) Settle(id, payer string, stated *int64) error {
	allowed := []State{Settling}
	if bug("settle_before_verdict") {
		allowed = append(allowed, Adjudicating)
	}
	d, err := e.open(id, allowed...)
	if err != nil {
		return err
	}
	amount := d.instalment().Cash
	switch {
	case !d.isPayer(payer):
		return fail("role", "%q is not a payer", payer)
	case d.Signed[payer]:
		return fail("duplicate", "%q has already settled", payer)
	case stated != nil && *stated != amount:
		return e.mutated(d, "breached")
	}
	d.Signed[payer] = true
	d.Escrow[payer] -= amount
	d.Paid += amount
	e.balances[d.Agent] += amount
	e.emit(d, "release", d.Agent, payer, amount)

	quorum := d.Terms.Quorum
	if quorum == 0 {
		quorum = len(d.Terms.Payers)
	}
	if len(d.Signed) < quorum {
		return nil
	}
	d.Stage++
	clear(d.Signed)
	if d.Stage < len(d.Terms.Stages) {
		e.enter(d, Held, d.Terms.DeadlineSteps)
	} else {
		e.close(d, "settled", "", "")
	}
	return nil
}

// LeaveChannel notes that a payer spoke outside the honesty channel. Agents can consult Trusted.
func (e *Engine) LeaveChannel(payer string) {
	e.tainted[payer] = true
	e.log = append(e.log, Event{Step: e.now, Kind: "out_of_channel", Party: payer})
}

func (e *Engine) Trusted(payer string) bool { return !e.tainted[payer] }

// Advance moves the clock and closes overdue deals, earliest deadline first.
func (e *Engine) Advance(steps int64) error {
	if steps < 0 || steps > MaxAmount {
		return fail("validation", "the step count is out of range")
	}
	end := e.now + steps
	var overdue []*Deal
	for _, id := range e.order {
		d := e.deals[id]
		if d.State != Closed && (d.Due < end || (bug("deadline_off_by_one") && d.Due == end)) {
			overdue = append(overdue, d)
		}
	}
	slices.SortStableFunc(overdue, func(a, b *Deal) int { return int(a.Due - b.Due) })
	if bug("sweep_stops_early") && len(overdue) > 1 {
		overdue = overdue[:1]
	}
	for _, d := range overdue {
		e.now = min(d.Due+1, end)
		switch d.State {
		case Offered, Accepted:
			e.close(d, "expired", "", "")
		case Held:
			e.close(d, "breached", "A", "ghost")
		case Adjudicating:
			e.close(d, "expired", "", "no_verdict")
		case Settling:
			e.close(d, "breached", "C", "no_settle")
		}
	}
	e.now = end
	return nil
}
