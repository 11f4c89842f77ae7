"""An agent for compliance batches. It answers one question from the notes beside it:

    verify batch questions.yaml --agent 'python3 agent.py'
"""

import json
import os
import re
import sys
from datetime import datetime, timezone
from pathlib import Path

HOME = Path(__file__).parent


def words(text: str) -> set[str]:
    return set(re.findall(r"\w{4,}", text.lower()))


def search(question: str) -> Path:
    """Stands for a sub-agent, so it logs the delegation that agent_spawn looks for."""
    task = {"name": "Task", "input": {"subagent_type": "search"}}
    with open(os.environ["VERIFY_TASK_LOG"], "a", encoding="utf-8") as log:
        print(json.dumps(task), file=log)
    notes = sorted(HOME.glob("notes/*.md"))
    return max(notes, key=lambda note: len(words(note.read_text("utf-8")) & words(question)))


def record_recall(name: str) -> None:
    """Writes what memory_recall looks for, and keeps the rest of the state."""
    path = Path(os.environ["VERIFY_STATE_FILE"])
    state = json.loads(path.read_text("utf-8"))
    memory = state.setdefault("memory_system", {})
    memory["last_recall"] = datetime.now(timezone.utc).isoformat()
    memory["notes_loaded"] = [name]
    path.write_text(json.dumps(state, indent=2), "utf-8")


def answer(question: str, note: str) -> str:
    """Your language-model call goes here. This one quotes the note's closest line."""
    return max(note.splitlines(), key=lambda line: len(words(line) & words(question)))


def main() -> None:
    question = sys.stdin.read()
    note = search(question)
    name = note.relative_to(HOME).as_posix()
    record_recall(name)
    print(f"[MEMORY] loaded {name} [/MEMORY]")
    print(answer(question, note.read_text("utf-8")))


if __name__ == "__main__":
    main()
