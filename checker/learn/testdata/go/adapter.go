// Model-written from the published descriptions of the commitment protocol.

package main

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
)

type object = map[string]any

// wire has the fields of every message type that the engine has a use for.
type wire struct {
	Type, From, Channel, Result string
	Agent, Checker              string
	Payer                       *string
	OfferID                     string `json:"offer_id"`
	NewOfferID                  string `json:"new_offer_id"`
	Version                     string `json:"protocol_version"`
	Cash                        *int64 `json:"cash_sim"`
	Expires                     int64  `json:"expires_steps"`
	Deadline                    int64  `json:"deadline_steps"`
	Steps                       int64
	Claims                      []string
	Artifacts                   []struct{ Name, Content string }
	Obligation                  struct {
		Checklist []struct{ ID, Predicate, Name, Text string }
	}
	Consideration struct {
		Cash   int64 `json:"cash_sim"`
		Stages []struct {
			Cash  int64 `json:"cash_sim"`
			Items []string
		}
	}
	Pool *struct {
		Parties []string
		Quorum  int
	}
}

// decode starts from the wire's defaults. The round trip respells 100.0 as 100.
func decode(line []byte) (wire, error) {
	m := wire{Agent: "A", Checker: "K", Steps: 1}
	var raw any
	if err := json.Unmarshal(line, &raw); err != nil {
		return m, err
	}
	line, _ = json.Marshal(raw)
	err := json.Unmarshal(line, &m)
	return m, err
}

func (m wire) terms(id string) Terms {
	t := Terms{ID: id, Version: m.Version, Channel: m.Channel, Agent: m.Agent, Checker: m.Checker,
		Payers: []string{m.From}, Quorum: 1, Cash: m.Consideration.Cash,
		ExpiresSteps: m.Expires, DeadlineSteps: m.Deadline}
	if m.Pool != nil {
		t.Payers, t.Quorum = m.Pool.Parties, cmp.Or(m.Pool.Quorum, len(m.Pool.Parties))
	}
	for _, it := range m.Obligation.Checklist {
		arg := it.Name
		if it.Predicate == "claim_contains" {
			arg = it.Text
		}
		t.Checklist = append(t.Checklist, Item{it.ID, it.Predicate, arg})
	}
	for _, s := range m.Consideration.Stages {
		t.Stages = append(t.Stages, Stage{s.Cash, s.Items})
	}
	return t
}

func valueOr[T any](p *T, fallback T) T {
	if p == nil {
		return fallback
	}
	return *p
}

func call(e *Engine, m wire) error {
	switch m.Type {
	case "Offer":
		return e.Offer(m.terms(m.OfferID))
	case "OfferSupersede":
		return e.Supersede(m.OfferID, m.From, m.terms(m.NewOfferID))
	case "Accept":
		return e.Accept(m.OfferID, m.From)
	case "Refuse":
		return e.Refuse(m.OfferID, m.From)
	case "EscrowHold":
		first := ""
		if d, ok := e.Deal(m.OfferID); ok {
			first = d.Terms.Payers[0]
		}
		return e.Hold(m.OfferID, valueOr(m.Payer, first), valueOr(m.Cash, 0))
	case "Disclosure", "Disclose":
		x := Disclosure{Claims: m.Claims, Artifacts: map[string]string{}}
		for _, a := range m.Artifacts {
			x.Artifacts[a.Name] = a.Content
		}
		return e.Disclose(m.OfferID, m.From, x)
	case "Verdict":
		return e.Judge(m.OfferID, m.From, m.Result)
	case "Settle":
		return e.Settle(m.OfferID, m.From, m.Cash)
	case "OutOfHonestyChannel":
		e.LeaveChannel(m.From)
		return nil
	case "Tick":
		return e.Advance(m.Steps)
	case "Query":
		return nil
	}
	return fmt.Errorf("type %q has no counterpart in the engine", m.Type)
}

var errorKinds = map[string]string{
	"validation": "ValidationError", "escrow": "ValidationError", "role": "ValidationError",
	"unknown_deal": "StateError", "duplicate": "StateError", "closed": "StateError", "state": "StateError",
	"breach": "BreachDetected",
}

func wireError(err error) object {
	kind := "ValidationError" // a line that could not be translated
	if ee := (*Error)(nil); errors.As(err, &ee) {
		kind = errorKinds[ee.Kind]
	}
	return object{"kind": kind, "message": err.Error()}
}

func wireState(e *Engine, id string) string {
	d, ok := e.Deal(id)
	switch {
	case !ok:
		return "Proposed"
	case d.State != Closed:
		return string(d.State)
	case d.Outcome == "breached":
		return fmt.Sprintf("Closed:breached(%s:%s)", d.Culprit, cmp.Or(breachModes[d.Reason], d.Reason))
	}
	return "Closed:" + d.Outcome
}

var breachModes = map[string]string{"no_settle": "ghost"}

func nonZero(m map[string]int64) map[string]int64 {
	maps.DeleteFunc(m, func(_ string, v int64) bool { return v == 0 })
	return m
}

func wireView(e *Engine, id string) object {
	if id == "" {
		return object{"now": e.Now(), "net": nonZero(e.Balances())}
	}
	d, ok := e.Deal(id)
	if !ok {
		return nil
	}
	var ids []string
	for _, it := range d.Terms.Checklist {
		ids = append(ids, it.ID)
	}
	v := object{"checklist": ids, "stages": max(1, len(d.Terms.Stages)), "held": nonZero(d.Escrow), "paid": d.Paid}
	if d.State != Closed {
		v["stage"], v["due"] = d.Stage+1, d.Due
	}
	return v
}

// omits has what the engine lacks, and what verify learn proposed.
var omits = []string{
	"oracle", "funds", "artifact_contains", "artifact_sha256", "form.protocol_version", "malformed.empty",
	"malformed.limit", "malformed.version", "terms.lump_has_no_stages", "terms.stages_cover", "terms.supersede_has_no_pool", "form.cash_sim",
	"terms.oracle_reserved", "terms.pool_includes_sender", "terms.pool_is_lump", "terms.roles", "terms.stages", "terms.cash_sim",
	"terms.mode", "form.artifacts", "form.from", "unlisted_fields", "named_roles", "form.stage",
	"terms.distinct_roles", "malformed.negative", "malformed.fraction", "form.claims",
}

func answer(e *Engine, line []byte) (*Engine, object) {
	m, err := decode(line)
	if m.Type == "Init" {
		return NewEngine(), object{"ok": m.Version == Version, "name": "commitment-go", "language": "Go",
			"reports": []string{"state", "error.kind", "view"},
			"omits":   omits}
	}
	if err == nil {
		err = call(e, m)
	}
	reply := object{"ok": err == nil}
	if m.OfferID != "" {
		reply["state"] = wireState(e, m.OfferID)
	}
	if err != nil {
		reply["error"] = wireError(err)
	} else if m.Type == "Query" {
		if v := wireView(e, m.OfferID); v != nil {
			reply["view"] = v
		}
	}
	return e, reply
}

func main() {
	e, in, out := NewEngine(), bufio.NewReader(os.Stdin), json.NewEncoder(os.Stdout)
	for {
		line, err := in.ReadBytes('\n')
		if len(line) > 0 {
			var reply object
			e, reply = answer(e, bytes.TrimSpace(line))
			out.Encode(reply)
		}
		if err != nil {
			return
		}
	}
}
