"""Scripted members for `rounds` and `task`. Each text names its speaker and round, so a prompt shows what it holds."""

import json
import os
from pathlib import Path

from tests.support.council import SEATS, ids, script
from tests.support.loopback import completion

TRUE_QUOTE = {"path": "shop/jobs.py", "line": 9, "quote": "DELETE FROM events"}
FALSE_QUOTE = {"path": "shop/jobs.py", "line": 2, "quote": "KEEP events forever"}
WORK = "# Retention\n\n" + "Events are deleted after seven days. " * 8 + "The end."


def claim(statement="It holds.", status="interpretation", evidence=(), id="1"):
    return {"id": id, "statement": statement, "status": status, "evidence": [*evidence], "falsification_test": "Try."}


def analysis(*claims, **fields):
    return {"claims": list(claims), "summary": "Analysed.", **fields}


def mark(id, mark, *evidence):
    return {"id": id, "mark": mark, "reason": f"It is {mark}.", "evidence": list(evidence)}


def vote(score, **fields):
    return {"position": "Go on.", "score": score, "verdict": "Sound.", **fields}


def fixes(*flaws):
    return {"verdict": "REQUIRED_FIXES", "critical_flaws": [{"flaw": flaw, "fix": "Mend it."} for flaw in flaws]}


def said(round, *seats):
    return {f"{seat}-in-{round}" for seat in seats or SEATS}


def heard_in(request):
    return {text for round in (1, 2, 3, "election", "review") for text in said(round) if text in request.prompt}


def in_turn(*replies):
    """A reply for each call, the last for ever."""
    waiting = list(replies)
    return lambda _: waiting.pop(0) if len(waiting) > 1 else waiting[0]


def costly(reply):
    """The reply uses up a budget of $1, which stops the run before its next call."""

    def answer(request):
        text = reply if isinstance(reply, str) else json.dumps(reply(request))
        return completion(request, text, usage={"prompt_tokens": 10**6, "completion_tokens": 10})

    return answer


def _critique(request):
    return {"marks": [mark(id, "supported") for id in ids(request, "marks")], "errors": [f"{request.model}-in-2"]}


USUAL = {
    "analysis": lambda request: analysis(claim(f"{request.model}-in-1")),
    "quick_analysis": analysis(claim(), full_council_needed=False, why="It is plain."),
    "critique": _critique,
    "adversarial_critique": lambda request: {**_critique(request), "fatal_flaws": [f"{request.model} sees doom."]},
    "rebuttal": lambda request: vote(7, position=f"{request.model}-in-3"),
    "ballot": lambda request: {"executor": "architect", "reason": f"{request.model}-in-election"},
    "work_review": lambda request: {"verdict": "APPROVED", "summary": f"{request.model}-in-review"},
}


def members(work=WORK, **replies):
    """As `script`. The executor's call has no schema, and so no stage."""
    others = script(**USUAL | replies)
    return lambda request: others(request) if request.stage else work(request) if callable(work) else work


def drafts_asked(provider):
    return [request for request in provider.requests if request.stage is None]


def session_folder():
    """That of the test's only session."""
    (folder,) = Path(os.environ["COUNCIL_HOME"], "sessions").iterdir()
    return folder


def statuses(outcome):
    return {each["id"]: each["status"] for each in outcome.json["claims"]}
