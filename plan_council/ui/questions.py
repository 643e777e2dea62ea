"""Asking a person, on stderr and stdin. At the end of stdin, the default is the answer."""

import sys
from collections.abc import Sequence

from plan_council.core.text import one_line


def ask(question: str, default: str = "") -> str:
    print(f"{question}{f' [{default}]' if default else ''}: ", end="", file=sys.stderr, flush=True)
    answer = sys.stdin.readline()
    if not sys.stdin.isatty():
        print(file=sys.stderr)
    return answer.strip() or default


def pick(question: str, labels: Sequence[str], default: Sequence[int]) -> list[int]:
    """The indexes of the labels chosen."""
    for number, label in enumerate(labels, 1):
        print(f"{number:>3}. {one_line(label)}", file=sys.stderr)
    valid = {str(number): number - 1 for number in range(1, len(labels) + 1)}
    while True:
        words = ask(question, ",".join(str(index + 1) for index in default)).replace(",", " ").split()
        if words and all(word in valid for word in words):
            return [valid[word] for word in dict.fromkeys(words)]
        print(f"Give numbers from 1 to {len(labels)}, with commas between them.", file=sys.stderr)
