# Model-written from the published descriptions of the commitment protocol.
"""Puts the engine behind a JSON-lines interface. It translates and decides nothing."""

from __future__ import annotations

import json
import sys
from typing import Any

import engine
from engine import Check, Engine, Offer, Outcome, Result, Share, Stage, State

Json = dict[str, Any]

HELLO: Json = {
    "name": "blind-python",
    "language": "python",
    "reports": ["state", "error.kind", "view"],
    "omits": [
        "pool",  # the engine takes a pool as one offer; it cannot gather one from several
        "oracle",
        "funds",
        "out_of_channel",
        "named_roles",  # the engine has no names for the checker and the escrow
        "artifact_contains",
        "artifact_sha256",
        "malformed.empty",
        "malformed.fraction",
        "malformed.limit",
        "malformed.version",
        "terms.distinct_roles",
        "terms.lump_has_no_stages",
        "terms.oracle_reserved",
        "terms.stages",
        "form.stage",
        "terms.stages_cover",
        "malformed.type",
        "form.from",
        "terms.mode",
        "malformed.negative",
        "form.claims",
    ],
}
ARGUMENT_FIELD = {"artifact_present": "name", "claim_contains": "text"}
OUTCOME_NAME = {
    Outcome.SETTLED: "Closed:settled",
    Outcome.REFUSED: "Closed:refused",
    Outcome.EXPIRED: "Closed:expired",
    Outcome.SUPERSEDED: "Closed:superseded",
    Outcome.BREACHED: "Closed:breach",
}
ERROR_KIND: dict[type[engine.ProtocolError], str] = {
    engine.ValidationError: "ValidationError",
    engine.VersionError: "ValidationError",
    engine.ChannelError: "ValidationError",
    engine.EscrowError: "ValidationError",
    engine.UnknownDealError: "StateError",
    engine.DuplicateOfferError: "StateError",
    engine.StateError: "StateError",
    engine.ClosedError: "StateError",
    engine.PartyError: "StateError",
}


def number(text: str) -> int | float:
    """On the wire, 100.0 is the same number as 100."""
    value = float(text)
    return int(value) if value.is_integer() else value


def without_nulls(fields: Json) -> Json:
    return {key: value for key, value in fields.items() if value is not None}


def to_offer(offer_id: str, m: Json) -> Offer:
    checks = tuple(
        Check(item["id"], item["predicate"], item[ARGUMENT_FIELD[item["predicate"]]])
        for item in m["obligation"]["checklist"]
    )
    money = m["consideration"]
    return Offer(
        offer_id=offer_id,
        agent=m.get("agent", "A"),
        shares=(Share(m["from"], money["cash_sim"], checks),),
        expires_steps=m["expires_steps"],
        deadline_steps=m["deadline_steps"],
        stages=tuple(Stage(s["cash_sim"], tuple(s["items"])) for s in money.get("stages", [])),
        version=m["protocol_version"],
        channel=m["channel"],
    )


def view(world: Engine, m: Json) -> Json:
    if "offer_id" not in m:
        return {"view": {"now": world.now, "net": {p: n for p, n in world.balances.items() if n}}}
    deal = world.deals.get(m["offer_id"])
    if deal is None:
        return {}
    shown: Json = {
        "checklist": list(deal.offer.checklist),
        "stages": len(deal.stages),
        "held": {p: n for p, n in deal.escrow.items() if n},
        "paid": deal.paid,
    }
    if deal.state is not State.CLOSED:
        shown.update(stage=len(deal.released) + 1, due=deal.due)
    return {"view": shown}


def call(world: Engine, m: Json) -> Json:
    """Make the engine call that the message names; return any extra reply fields."""
    match m["type"]:
        case "Offer":
            world.offer(to_offer(m["offer_id"], m))
        case "OfferSupersede":
            world.supersede(m["offer_id"], to_offer(m["new_offer_id"], m))
        case "Accept":
            world.accept(m["offer_id"], m["from"])
        case "Refuse":
            world.refuse(m["offer_id"], m["from"])
        case "EscrowHold":
            first = world.deal(m["offer_id"]).offer.shares[0].party
            world.hold(m["offer_id"], m.get("payer", first), m["cash_sim"])
        case "Disclosure" | "Disclose":
            artifacts = {a["name"]: a["content"] for a in m.get("artifacts", [])}
            world.disclose(m["offer_id"], m["from"], m.get("claims", []), artifacts)
        case "Verdict":
            world.adjudicate(m["offer_id"], Result(m["result"]))
        case "Settle":
            world.settle(m["offer_id"], m["from"], m["cash_sim"])
        case "Tick":
            world.advance(m.get("steps", 1))
        case "Query":
            return view(world, m)
        case other:
            raise ValueError(f"no engine call for type {other!r}")
    return {}


def state_name(world: Engine, offer_id: str) -> str:
    deal = world.deals.get(offer_id)
    if deal is None:
        return "Proposed"
    return OUTCOME_NAME[deal.outcome] if deal.outcome else deal.state.value


def rejection(kind: str, message: str) -> Json:
    return {"ok": False, "error": {"kind": kind, "message": message}}


def main() -> None:
    world = Engine()
    for line in sys.stdin.buffer:
        offer_id = None
        try:
            m = json.loads(line, parse_float=number, object_hook=without_nulls)
            offer_id = m.get("offer_id")
            if m["type"] == "Init":
                world = Engine()
                reply = {"ok": m["protocol_version"] == engine.VERSION, **HELLO}
            else:
                reply = {"ok": True, **call(world, m)}
        except engine.ProtocolError as error:
            reply = rejection(ERROR_KIND[type(error)], str(error))
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            reply = rejection("ValidationError", f"cannot translate: {error!r}")
        if isinstance(offer_id, str) and offer_id:
            reply["state"] = state_name(world, offer_id)
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main()
