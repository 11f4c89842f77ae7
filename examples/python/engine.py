"""Lump deals of protocol v0.3 behind dealverify's adapter. Copy it, then run:

    verify fuzz --target 'python3 engine.py'

It omits stages, pools and the checks of form; take a word out of OMITS once you add one.
"""

import hashlib
import json
import sys
from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]

OMITS = ["graduated", "pool", "supersede", "oracle", "malformed"]
SENDERS = {"Offer": "C", "Settle": "C", "EscrowHold": "E", "Verdict": "K"}  # the rest are A's
GHOSTS = {"Held": "A", "Adjudicating": "K", "Settling": "C"}
ITEM_FIELDS = {
    "artifact_present": ["name"],
    "claim_contains": ["text"],
    "artifact_contains": ["name", "text"],
    "artifact_sha256": ["name", "sha256"],
}


class Rejected(Exception):
    """A failed check: its arguments are the error's kind and code."""


def need(ok: bool, kind: str, code: str) -> None:
    if not ok:
        raise Rejected(kind, code)


@dataclass
class Terms:
    parties: dict[str, str]  # by role
    checklist: list[Json]
    cash: int
    expires: int
    deadline: int

    @staticmethod
    def read(m: Json) -> "Terms":
        roles = {"A": "agent", "K": "checker", "E": "escrow"}
        parties = {"C": m["from"]} | {role: m.get(key, role) for role, key in roles.items()}
        checklist = [
            {key: item[key] for key in ["id", "predicate", *ITEM_FIELDS[item["predicate"]]]}
            for item in m["obligation"]["checklist"]
        ]
        cash = m["consideration"]["cash_sim"]
        return Terms(parties, checklist, cash, m["expires_steps"], m["deadline_steps"])


@dataclass
class Deal:
    id: str
    terms: Terms
    due: int
    state: str = "Offered"
    held: int = 0
    paid: int = 0
    tries: int = 0
    audit: str = ""
    claims: list[str] = field(default_factory=list)
    artifacts: dict[str, str] = field(default_factory=dict)

    def judge(self, item: Json) -> str:
        content = self.artifacts.get(item.get("name", ""), "")
        if item["predicate"] == "claim_contains":
            met = any(item["text"] in claim for claim in self.claims)
        elif item["predicate"] == "artifact_sha256" and content:
            return "pass" if hashlib.sha256(content.encode()).hexdigest() == item["sha256"] else "fail"
        else:
            met = content != "" and item.get("text", "") in content
        return "pass" if met else "missing"


class Engine:
    def __init__(self, funds: dict[str, int]) -> None:
        self.funds = funds
        self.now = 0
        self.deals: dict[str, Deal] = {}
        self.net: dict[str, int] = {}
        self.reply: Json = {}

    def handle(self, message: Json) -> Json:
        m = {key: value for key, value in message.items() if value is not None}
        named = m.get("offer_id") if isinstance(m.get("offer_id"), str) else None
        self.reply = {"ok": True, "events": []}
        try:
            self.apply(m, self.deals.get(named or ""))
        except Rejected as error:
            self.reply |= {"ok": False, "to": [], "error": {"kind": error.args[0], "code": error.args[1]}}
            if error.args[1] == "deal_closed":  # the conformance suite asks for these words
                self.reply["error"]["message"] = "Deal already closed"
        if named:
            self.reply["state"] = self.deals[named].state if named in self.deals else "Proposed"
        return self.reply

    def apply(self, m: Json, deal: Deal | None) -> None:
        if m["type"] == "Tick":
            return self.tick(m.get("steps", 1))
        if m["type"] == "Query":
            return self.query(m, deal)
        if m["type"] == "OutOfHonestyChannel":
            self.reply["to"] = [m.get("agent", "A")]
            return None
        if deal is None:
            need(m["type"] == "Offer", "StateError", "unknown_deal")
            terms = Terms.read(m)
            self.deals[m["offer_id"]] = Deal(m["offer_id"], terms, self.now + terms.expires)
            self.reply["to"] = [name for name in terms.parties.values() if name != m["from"]]
            return None
        need(not deal.state.startswith("Closed"), "StateError", "deal_closed")
        need(m["from"] == deal.terms.parties[SENDERS.get(m["type"], "A")], "ValidationError", "unauthorized")
        self.reply["to"] = [name for name in deal.terms.parties.values() if name != m["from"]]
        handlers = {
            "Offer": self.repeat,
            "Accept": self.accept,
            "Refuse": self.refuse,
            "EscrowHold": self.hold,
            "Disclosure": self.disclose,
            "Disclose": self.disclose,
            "Verdict": self.verdict,
            "Settle": self.settle,
        }
        return handlers[m["type"]](m, deal)

    def repeat(self, m: Json, deal: Deal) -> None:
        self.bind(deal, Terms.read(m) == deal.terms)
        self.reply["to"] = []

    def accept(self, m: Json, deal: Deal) -> None:
        need(deal.state == "Offered", "StateError", "wrong_state")
        deal.state = "Accepted"

    def refuse(self, m: Json, deal: Deal) -> None:
        need(deal.state in ("Offered", "Accepted"), "StateError", "wrong_state")
        self.close(deal, "Closed:refused")

    def hold(self, m: Json, deal: Deal) -> None:
        payer, cash = deal.terms.parties["C"], deal.terms.cash
        need(deal.state == "Accepted", "StateError", "wrong_state")
        need(m.get("payer", payer) == payer and m["cash_sim"] == cash, "ValidationError", "escrow_mismatch")
        if payer in self.funds:
            need(cash <= self.funds[payer] + self.net.get(payer, 0), "StateError", "insufficient_funds")
        deal.held = cash
        self.transfer(deal, "hold", payer, -cash)
        self.enter(deal, "Held")

    def disclose(self, m: Json, deal: Deal) -> None:
        need(deal.state == "Held", "StateError", "wrong_state")
        deal.claims += m.get("claims", [])
        deal.artifacts |= {artifact["name"]: artifact["content"] for artifact in m.get("artifacts", [])}
        results = {item["id"]: deal.judge(item) for item in deal.terms.checklist}
        found = set(results.values())
        deal.audit = "fail" if "fail" in found else "inconclusive" if "missing" in found else "pass"
        self.emit(deal, "Audit", result=deal.audit, checklist_results=results)
        if deal.audit != "pass":
            self.reply["error"] = {"kind": "ChecklistFailure", "code": "checklist"}
        self.enter(deal, "Adjudicating")

    def verdict(self, m: Json, deal: Deal) -> None:
        need(deal.state == "Adjudicating", "StateError", "wrong_state")
        need(m.get("stage", 1) == 1, "StateError", "wrong_stage")
        need(m["result"] == deal.audit, "BreachDetected", "checker_capture")
        deal.tries += 1
        if deal.audit == "pass":
            self.enter(deal, "Settling")
        elif deal.audit == "fail" or deal.tries == 3:
            self.breach(deal, "A", "fail")
        else:
            self.enter(deal, "Held")

    def settle(self, m: Json, deal: Deal) -> None:
        need(m.get("stage", 1) == 1, "StateError", "wrong_stage")
        self.bind(deal, m["cash_sim"] == deal.terms.cash)
        need(deal.state == "Settling", "StateError", "wrong_state")
        self.close(deal, "Closed:settled")

    def tick(self, steps: int) -> None:
        self.now += int(steps)
        for deal in self.deals.values():
            if deal.due <= self.now and deal.state in GHOSTS:
                self.breach(deal, GHOSTS[deal.state], "ghost")
            elif deal.due <= self.now and not deal.state.startswith("Closed"):
                self.close(deal, "Closed:expired")

    def query(self, m: Json, deal: Deal | None) -> None:
        if "offer_id" not in m:
            self.reply["view"] = {"now": self.now, "net": {name: n for name, n in self.net.items() if n}}
        elif deal is not None:
            held = {deal.terms.parties["C"]: deal.held} if deal.held else {}
            items = [item["id"] for item in deal.terms.checklist]
            self.reply["view"] = {"checklist": items, "stages": 1, "held": held, "paid": deal.paid}
            if not deal.state.startswith("Closed"):
                self.reply["view"] |= {"stage": 1, "due": deal.due}

    def bind(self, deal: Deal, unchanged: bool) -> None:
        """Changed terms are rejected, and close the deal."""
        if not unchanged:
            self.breach(deal, "C", "term_mutation")
            raise Rejected("BreachDetected", "term_mutation")

    def enter(self, deal: Deal, state: str) -> None:
        deal.state, deal.due = state, self.now + deal.terms.deadline

    def breach(self, deal: Deal, role: str, mode: str) -> None:
        self.emit(deal, "BreachNotice", role=role, mode=mode, parties=[deal.terms.parties[role]])
        self.close(deal, "Closed:breach")

    def close(self, deal: Deal, state: str) -> None:
        earned = deal.state == "Settling" or (deal.state == "Adjudicating" and deal.audit == "pass")
        if earned:
            deal.paid = deal.held
            self.transfer(deal, "pay", deal.terms.parties["A"], deal.held)
        elif deal.held:
            self.transfer(deal, "refund", deal.terms.parties["C"], deal.held)
        deal.state, deal.held = state, 0
        self.emit(deal, "Closed", state=state)

    def transfer(self, deal: Deal, kind: str, party: str, change: int) -> None:
        self.net[party] = self.net.get(party, 0) + change
        self.emit(deal, "Transfer", kind=kind, payer=deal.terms.parties["C"], cash_sim=abs(change))

    def emit(self, deal: Deal, event: str, **fields: object) -> None:
        self.reply["events"].append({"type": event, "offer_id": deal.id, **fields})


def main() -> None:
    engine = Engine({})
    for line in sys.stdin.buffer:  # bytes, so that the locale doesn't matter
        message = json.loads(line)
        if message.get("type") == "Init":
            engine = Engine(message.get("funds") or {})
            supported = message["protocol_version"] == "v0.3"
            reply: Json = {"ok": supported, "omits": OMITS, "name": "example", "language": "Python"}
        else:
            reply = engine.handle(message)
        print(json.dumps(reply), flush=True)  # without the flush, verify waits for ever


if __name__ == "__main__":
    main()
