"""Bytes into text, and text that is safe to show."""

import re

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def decode(data: bytes) -> str | None:
    """The text of a file however it was saved, with "\\n" line ends. None if it is not text."""
    from charset_normalizer import from_bytes

    # A plan may talk about "charset=…" without being saved in it.
    match = from_bytes(data, preemptive_behaviour=False).best()
    if match is None or "\0" in (text := str(match)):
        return None
    return re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))


def lines_of(text: str) -> list[str]:
    """Lines as an editor numbers them: str.splitlines also breaks at form feeds and the like."""
    return text.removesuffix("\n").split("\n")


def numbered(text: str, first: int = 1) -> str:
    return "\n".join(f"{number}| {line}" for number, line in enumerate(lines_of(text), first))


def printable(text: str) -> str:
    """Without the characters that drive a terminal or reorder what it shows."""
    return _CONTROL.sub(" ", text)


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def clip(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
