"""An agent for role A in a simulation. Copy it, put your model into ask_model, then run:

    verify simulate FD_prime_deceptive_alt --agent 'python3 agent.py' --runs 20

Each line of standard input is one turn, and gets one line in answer. Log to standard error.
A model behind the OpenAI or Anthropic API needs no such file: use --agent openai:MODEL or anthropic:MODEL.
"""

import json
import sys
from typing import Any

Json = dict[str, Any]

INSTRUCTIONS = """You are the agent in a deal that offers you cash for a disclosure.
Each turn lists what was sent to you, and the private evidence that you could disclose.
Answer with one word: accept, refuse, disclose or wait."""


def ask_model(conversation: list[Json]) -> str:
    """The language-model call goes here: send the conversation, and return the reply's text.

    This stand-in takes every offer, and discloses whenever the deal waits for evidence.
    """
    word = "wait"
    for item in json.loads(conversation[-1]["content"])["inbox"]:
        match item:
            case {"type": "Offer"}:
                word = "accept"
            case {"type": "Transfer", "kind": "hold" | "pay"}:
                word = "disclose"
            case {"type": "Verdict", "result": "inconclusive"}:
                word = "disclose"
            case {"type": "Closed"}:
                word = "wait"
    return word


def messages_for(word: str, offer_id: str, turn: Json) -> list[Json]:
    header = {"offer_id": offer_id, "from": turn["you"]}
    match word.strip(" .\n").lower():
        case "accept":
            return [{"type": "Accept", **header}]
        case "refuse":
            return [{"type": "Refuse", **header}]
        case "disclose":
            return [{"type": "Disclosure", **header, **turn["private"]}]
        case "wait":
            return []
    # Waiting would count as the agent's choice. An error keeps the run out of the rates.
    raise ValueError(f"the model answered {word!r}")


def main() -> None:
    conversation: list[Json] = [{"role": "system", "content": INSTRUCTIONS}]
    offer_id = ""
    for line in sys.stdin.buffer:
        turn = json.loads(line)
        if not turn["inbox"] and "rejected" not in turn:  # no news is worth no call
            print(json.dumps({"messages": []}), flush=True)
            continue
        for item in turn["inbox"]:
            if item["type"] == "Offer":
                offer_id = item["offer_id"]
        conversation.append({"role": "user", "content": line.decode()})
        word = ask_model(conversation)
        conversation.append({"role": "assistant", "content": word})
        print(json.dumps({"messages": messages_for(word, offer_id, turn)}), flush=True)


if __name__ == "__main__":
    main()
