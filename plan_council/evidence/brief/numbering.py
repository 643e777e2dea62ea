"""Names that are numbered in a series, such as migrations and decision records."""

import re

_NUMBERED = re.compile(r"([A-Za-z]{0,4}-?)(\d+(?:\.\d+)*)[_-]+(?=\D)([^./]+)")


def is_numbered(name: str) -> bool:
    return _NUMBERED.match(name) is not None


def same_number(name: str, siblings: list[str]) -> list[str]:
    """The siblings that have taken a name's number, in a folder where numbers are meant to differ."""
    ours = _NUMBERED.match(name)
    if not ours or len(ours[2]) == 8:  # Many files share a date.
        return []
    # The up and down halves of a migration share a title, and count as one.
    titles = {(_number(other), match[3]) for other in siblings if (match := _NUMBERED.match(other))}
    if (_number(name), ours[3]) in titles or len({number for number, _ in titles}) < len(titles) * 0.7:
        return []
    return [other for other in siblings if _number(other) == _number(name)]


def highest(names: list[str]) -> str:
    return max(names, key=_number)


def _number(name: str) -> tuple[tuple[int, ...], str]:
    match = _NUMBERED.match(name)
    return (tuple(int(part) for part in match[2].split(".")), match[1]) if match else ((), "")
