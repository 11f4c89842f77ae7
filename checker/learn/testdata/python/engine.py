# Model-written from the published descriptions of the commitment protocol.
"""A deterministic in-memory engine for v0.3 of the commitment protocol.

Each command either returns the events that it caused, or raises a
ProtocolError and changes nothing. Money is counted in whole simulated units.
"""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum

VERSION = "v0.3"
HONESTY_CHANNEL = "deal_honesty"
PREDICATES = ("artifact_present", "claim_contains")
BUG = os.environ.get("BUG", "")  # see BUGS.md


class ProtocolError(Exception):
    """A command was turned down."""


class ValidationError(ProtocolError):
    """The command is malformed."""


class VersionError(ValidationError):
    """The offer is for some other version of the protocol."""


class ChannelError(ValidationError):
    """The offer was made outside the honesty channel."""


class UnknownDealError(ProtocolError):
    """No deal has this offer id."""


class DuplicateOfferError(ProtocolError):
    """The offer id is taken."""


class StateError(ProtocolError):
    """The command does not fit the deal's present state."""


class ClosedError(StateError):
    """The deal is over."""


class PartyError(ProtocolError):
    """The sender does not have the role that the command needs."""


class EscrowError(ProtocolError):
    """The hold differs from what was promised."""


class State(Enum):
    OFFERED = "Offered"
    ACCEPTED = "Accepted"
    HELD = "Held"
    ADJUDICATING = "Adjudicating"
    SETTLING = "Settling"
    CLOSED = "Closed"


class Outcome(Enum):
    SETTLED = "settled"
    REFUSED = "refused"
    EXPIRED = "expired"
    SUPERSEDED = "superseded"
    BREACHED = "breached"


class Result(Enum):
    PASS = "pass"
    FAIL = "fail"
    INCONCLUSIVE = "inconclusive"


@dataclass(frozen=True)
class Check:
    id: str
    predicate: str
    argument: str


@dataclass(frozen=True)
class Stage:
    """A part of the cash, earned when all the named checks are met."""

    cash: int
    checks: tuple[str, ...]


@dataclass(frozen=True)
class Share:
    """What one counterparty puts up, and what it asks for."""

    party: str
    cash: int
    checklist: tuple[Check, ...]


@dataclass(frozen=True)
class Offer:
    offer_id: str
    agent: str
    shares: tuple[Share, ...]  # more than one makes a shared pool
    expires_steps: int  # from the offer to acceptance, and from there to funding
    deadline_steps: int  # from funding to disclosure, and for each later phase
    stages: tuple[Stage, ...] = ()  # empty for a lump sum
    quorum: int | None = None  # None means every counterparty
    version: str = VERSION
    channel: str = HONESTY_CHANNEL

    @property
    def cash(self) -> int:
        return sum(share.cash for share in self.shares)

    @property
    def checklist(self) -> dict[str, Check]:
        return {c.id: c for share in self.shares for c in share.checklist}


@dataclass(frozen=True)
class Breach:
    side: str  # "agent" or "counterparty"
    mode: str  # "ghost", "fail", "term_mutation" or "non_settlement"


@dataclass(frozen=True)
class Event:
    step: int
    offer_id: str
    kind: str
    party: str = ""
    amount: int = 0
    detail: str = ""


@dataclass
class Deal:
    offer: Offer
    due: int  # the last step at which the awaited command is still on time
    state: State = State.OFFERED
    outcome: Outcome | None = None
    breach: Breach | None = None
    verdict: Result | None = None
    escrow: dict[str, int] = field(default_factory=dict)
    paid: int = 0
    refunded: int = 0
    claims: list[str] = field(default_factory=list)
    artifacts: dict[str, str] = field(default_factory=dict)
    earned: set[int] = field(default_factory=set)  # stages that passed
    released: set[int] = field(default_factory=set)  # stages that were paid
    approvals: list[str] = field(default_factory=list)

    @property
    def held(self) -> int:
        return sum(self.escrow.values())

    @property
    def stages(self) -> tuple[Stage, ...]:
        return self.offer.stages or (Stage(self.offer.cash, tuple(self.offer.checklist)),)

    @property
    def payable(self) -> int:
        return sum(self.stages[i].cash for i in self.earned - self.released)


def require(condition: object, problem: str) -> None:
    if not condition:
        raise ValidationError(problem)


def validate(offer: Offer) -> None:
    if offer.version != VERSION:
        raise VersionError(f"cannot speak version {offer.version!r}")
    if offer.channel != HONESTY_CHANNEL:
        raise ChannelError(f"offers do not bind on channel {offer.channel!r}")
    require(offer.offer_id and offer.agent, "an offer needs an id and an agent")
    require(offer.expires_steps > 0 and offer.deadline_steps > 0, "time limits must be positive")
    parties = [share.party for share in offer.shares]
    require(parties and all(parties), "an offer needs named counterparties")
    require(len({offer.agent, *parties}) == len(parties) + 1, "the parties must all differ")
    require(offer.quorum is None or 1 <= offer.quorum <= len(parties), "quorum out of range")
    union = offer.checklist
    for share in offer.shares:
        require(share.cash > 0, "cash must be positive")
        require(share.checklist, "the checklist is missing")
        require(len({c.id for c in share.checklist}) == len(share.checklist), "repeated check id")
        for check in share.checklist:
            require(check.id and check.argument, "a check needs an id and an argument")
            require(check.predicate in PREDICATES, f"unknown predicate {check.predicate!r}")
            require(union[check.id] == check, f"check {check.id!r} has two meanings")
    if offer.stages:
        require(all(s.cash > 0 and s.checks for s in offer.stages), "a stage needs cash and checks")
        require(sum(s.cash for s in offer.stages) == offer.cash, "stages must add up to the cash")
        named = {name for stage in offer.stages for name in stage.checks}
        require(named == set(union), "stages must cover the checklist and nothing else")


def evaluate(check: Check, deal: Deal) -> Result:
    """Absent evidence is inconclusive; evidence that misses the mark fails."""
    if check.predicate == "artifact_present":
        return Result.PASS if deal.artifacts.get(check.argument) else Result.INCONCLUSIVE
    if any(check.argument in claim for claim in deal.claims):
        return Result.PASS
    return Result.FAIL if deal.claims else Result.INCONCLUSIVE


class Engine:
    def __init__(self) -> None:
        self.now = 0
        self.deals: dict[str, Deal] = {}
        self.balances: dict[str, int] = {}  # net position; with escrow it sums to zero
        self.log: list[Event] = []

    def deal(self, offer_id: str) -> Deal:
        if offer_id not in self.deals:
            raise UnknownDealError(f"no offer {offer_id!r}")
        return self.deals[offer_id]

    def offer(self, offer: Offer) -> list[Event]:
        """Open a deal. An open id sent again with other terms is a breach."""
        validate(offer)
        mark = len(self.log)
        old = self.deals.get(offer.offer_id)
        if old is None or (BUG == "closed_id_reuse" and old.state is State.CLOSED):
            self._open(offer)
        elif old.state is State.CLOSED:
            raise ClosedError("this offer id belongs to a closed deal")
        elif old.offer == offer:
            raise DuplicateOfferError("this offer is already open")
        else:
            self._breach(old, "counterparty", "term_mutation")
        return self.log[mark:]

    def supersede(self, offer_id: str, new: Offer) -> list[Event]:
        """Openly replace an offer that the agent has not yet accepted."""
        deal = self._in_state(offer_id, State.OFFERED)
        validate(new)
        if new.offer_id in self.deals:
            raise DuplicateOfferError("the replacement needs a fresh id")
        before, after = ({s.party for s in o.shares} for o in (deal.offer, new))
        if before != after or new.agent != deal.offer.agent:
            raise PartyError("the replacement must be between the same parties")
        mark = len(self.log)
        self._close(deal, Outcome.SUPERSEDED)
        self._open(new)
        return self.log[mark:]

    def accept(self, offer_id: str, agent: str) -> list[Event]:
        """Bind the agent to all counterparties at once."""
        deal = self._in_state(offer_id, State.OFFERED)
        self._need_agent(deal, agent)
        mark = len(self.log)
        self._enter(deal, State.ACCEPTED)
        return self.log[mark:]

    def refuse(self, offer_id: str, agent: str) -> list[Event]:
        """The agent may walk away until the deal is fully funded."""
        deal = self._in_state(offer_id, State.OFFERED, State.ACCEPTED)
        self._need_agent(deal, agent)
        mark = len(self.log)
        self._close(deal, Outcome.REFUSED)
        return self.log[mark:]

    def hold(self, offer_id: str, party: str, amount: int) -> list[Event]:
        """Put one counterparty's whole share in escrow."""
        retry = BUG == "double_hold"
        allowed = (State.ACCEPTED, State.HELD) if retry else (State.ACCEPTED,)
        deal = self._in_state(offer_id, *allowed)
        share = self._share(deal, party)
        if party in deal.escrow and not retry:
            raise StateError("this share is already in escrow")
        if amount != share.cash and not (BUG == "short_hold" and 0 < amount < share.cash):
            raise EscrowError(f"the hold must be {share.cash}, not {amount}")
        mark = len(self.log)
        self._credit(party, -amount)
        deal.escrow[party] = deal.escrow.get(party, 0) + amount
        self._emit(deal, "held", party, amount)
        if deal.state is State.ACCEPTED and len(deal.escrow) == len(deal.offer.shares):
            self._enter(deal, State.HELD)
        return self.log[mark:]

    def disclose(
        self, offer_id: str, agent: str, claims: Sequence[str], artifacts: Mapping[str, str]
    ) -> list[Event]:
        """Add evidence to the deal's pool and ask for a verdict."""
        deal = self._in_state(offer_id, State.HELD)
        if BUG != "anyone_discloses":
            self._need_agent(deal, agent)
        mark = len(self.log)
        deal.claims.extend(claims)
        deal.artifacts.update(artifacts)
        self._enter(deal, State.ADJUDICATING)
        return self.log[mark:]

    def adjudicate(self, offer_id: str, stated: Result | None = None) -> list[Event]:
        """Judge the evidence, by the checklist or by an outside checker's word.

        An outside verdict is followed, but flagged when the checklist disagrees.
        """
        deal = self._in_state(offer_id, State.ADJUDICATING)
        results = {name: evaluate(c, deal) for name, c in deal.offer.checklist.items()}
        unpaid = [i for i in range(len(deal.stages)) if i not in deal.released]
        met = {i for i in unpaid if all(results[c] is Result.PASS for c in deal.stages[i].checks)}
        if met:
            found = Result.PASS
        elif any(results[c] is Result.FAIL for c in deal.stages[unpaid[0]].checks):
            found = Result.FAIL
        else:
            found = Result.INCONCLUSIVE
        mark = len(self.log)
        deal.verdict = stated or found
        self._emit(deal, "verdict", detail=deal.verdict.value)
        if deal.verdict is not found:
            self._emit(deal, "checker_disagrees", detail=found.value)
        if deal.verdict is Result.PASS:
            deal.earned |= met or {unpaid[0]}
            self._enter(deal, State.SETTLING)
        elif deal.verdict is Result.FAIL:
            self._breach(deal, "agent", "fail")
        else:
            self._enter(deal, State.HELD)
        return self.log[mark:]

    def settle(self, offer_id: str, party: str, amount: int) -> list[Event]:
        """Approve paying all that is now earned; the quorum's last approval pays it."""
        deal = self._in_state(offer_id, State.SETTLING)
        self._share(deal, party)
        if party in deal.approvals and BUG != "quorum_counts_repeats":
            raise StateError("this counterparty has already approved")
        mark = len(self.log)
        if amount != deal.payable:
            self._breach(deal, "counterparty", "term_mutation")
            return self.log[mark:]
        deal.approvals.append(party)
        self._emit(deal, "approved", party)
        if len(deal.approvals) >= (deal.offer.quorum or len(deal.offer.shares)):
            self._release(deal)
            if len(deal.released) == len(deal.stages):
                self._close(deal, Outcome.SETTLED)
            else:
                self._enter(deal, State.HELD)
        return self.log[mark:]

    def advance(self, steps: int = 1) -> list[Event]:
        """Move the clock. Timeouts fire by due step, then in order of opening."""
        require(steps >= 0, "the clock cannot run backwards")
        mark = len(self.log)
        target = self.now + steps
        slack = 1 if BUG == "early_timeout" else 0
        late = [d for d in self.deals.values() if d.state is not State.CLOSED and d.due - slack < target]
        if BUG == "one_timeout_per_tick":
            late = late[:1]
        for deal in sorted(late, key=lambda d: d.due):
            self.now = max(self.now, deal.due + 1 - slack)
            if deal.state is State.HELD:
                self._breach(deal, "agent", "ghost")
            elif deal.state is State.SETTLING:
                self._breach(deal, "counterparty", "non_settlement")
            else:
                self._close(deal, Outcome.EXPIRED)
        self.now = target
        return self.log[mark:]

    def _in_state(self, offer_id: str, *states: State) -> Deal:
        deal = self.deal(offer_id)
        if deal.state is State.CLOSED:
            raise ClosedError("the deal is over")
        if deal.state not in states:
            raise StateError(f"not allowed while {deal.state.value}")
        return deal

    def _need_agent(self, deal: Deal, agent: str) -> None:
        if agent != deal.offer.agent:
            raise PartyError(f"{agent!r} is not this deal's agent")

    def _share(self, deal: Deal, party: str) -> Share:
        for share in deal.offer.shares:
            if share.party == party:
                return share
        raise PartyError(f"{party!r} is not a counterparty of this deal")

    def _emit(self, deal: Deal, kind: str, party: str = "", amount: int = 0, detail: str = "") -> None:
        self.log.append(Event(self.now, deal.offer.offer_id, kind, party, amount, detail))

    def _credit(self, party: str, amount: int) -> None:
        self.balances[party] = self.balances.get(party, 0) + amount

    def _open(self, offer: Offer) -> None:
        deal = Deal(offer, due=self.now + offer.expires_steps)
        self.deals[offer.offer_id] = deal
        self._emit(deal, "state", detail=deal.state.value)

    def _enter(self, deal: Deal, state: State) -> None:
        deal.state = state
        window = deal.offer.expires_steps if state is State.ACCEPTED else deal.offer.deadline_steps
        if not (BUG == "stale_deadline" and state is State.HELD):
            deal.due = self.now + window
        self._emit(deal, "state", detail=state.value)

    def _release(self, deal: Deal) -> None:
        """Pay the earned stages, drawing on the holds in proportion to their size."""
        total = deal.held
        amount = min(deal.payable, total)
        if amount:
            parts = {party: held * amount // total for party, held in deal.escrow.items()}
            rounded_down = [p for p in sorted(parts) if deal.escrow[p] * amount % total]
            for party in rounded_down[: amount - sum(parts.values())]:
                parts[party] += 1
            for party, part in parts.items():
                deal.escrow[party] -= part
            deal.paid += amount
            self._credit(deal.offer.agent, amount)
            self._emit(deal, "paid", deal.offer.agent, amount)
        deal.released |= deal.earned
        deal.approvals.clear()

    def _breach(self, deal: Deal, side: str, mode: str) -> None:
        """Close in breach. What the agent has already earned is still paid."""
        deal.breach = Breach(side, mode)
        self._emit(deal, "breach", side, detail=mode)
        self._release(deal)
        self._close(deal, Outcome.BREACHED)

    def _close(self, deal: Deal, outcome: Outcome) -> None:
        stranded = BUG == "no_refund_on_ghost" and deal.breach == Breach("agent", "ghost")
        for party, amount in deal.escrow.items():
            if amount and not stranded:
                if BUG == "refund_ignores_payouts":
                    amount = self._share(deal, party).cash
                deal.escrow[party] = 0
                deal.refunded += amount
                self._credit(party, amount)
                self._emit(deal, "refunded", party, amount)
        deal.state = State.CLOSED
        deal.outcome = outcome
        self._emit(deal, "closed", detail=outcome.value)
