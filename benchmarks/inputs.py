"""Seeded plans and repositories of any size. The plans name the repositories' files and functions."""

import random
from pathlib import Path

from tests.support.repos import make_repo

_NOUNS = ("order", "invoice", "ledger", "session", "account", "report", "queue", "index", "token", "export", "batch")
_VERBS = ("load", "store", "check", "merge", "render", "expire", "retry", "count", "parse")


def _path(number: int) -> str:
    return f"src/area{number // 2_500}/part{number // 50}/{_NOUNS[number % len(_NOUNS)]}_{number}.py"


def _function(number: int, verb: str) -> str:
    return f"{verb}_{_NOUNS[number % len(_NOUNS)]}_{number}"


def plan_of(size: int, files: int = 100) -> str:
    """At most `size` characters. Every fifth step names a function that exists nowhere."""
    rng, text, step = random.Random(size), ["# Rework the exports\n"], 0
    while size > 200:
        step, number = step + 1, rng.randrange(files)
        name = _function(number, rng.choice(_VERBS) if step % 5 else "migrate")
        prose = " ".join(f"{rng.choice(_VERBS)} each {rng.choice(_NOUNS)}," for _ in range(4))
        text.append(f"{step}. In `{_path(number)}`, change `{name}()`.\n   It must {prose} then stop ({step}).")
        size -= len(text[-1]) + 1
    return "\n".join(text) + "\n"


def repository_of(files: int, root: Path) -> Path:
    def source(number: int) -> str:
        body = "(rows):\n    return [row for row in rows if row.active]\n\n\n"
        return "".join(f"def {_function(number, verb)}{body}" for verb in _VERBS)

    return root if root.exists() else make_repo(root, {_path(number): source(number) for number in range(files)})
