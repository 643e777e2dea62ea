"""A line diff in near-linear time. difflib alone is quadratic on a long plan with many edits."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

Edit = tuple[str, int, int, int, int]
"""As in SequenceMatcher.get_opcodes."""

_LARGEST_GAP = 40_000


def edits(old: Sequence[str], new: Sequence[str]) -> Iterator[Edit]:
    """Lines that occur once on each side anchor the comparison, and difflib fills the gaps between them."""
    i = j = 0
    for anchor_i, anchor_j in [*_anchors(old, new), (len(old), len(new))]:
        before, after = old[i:anchor_i], new[j:anchor_j]
        if before == after or len(before) * len(after) > _LARGEST_GAP:
            yield ("equal" if before == after else "replace", i, anchor_i, j, anchor_j)
        else:
            for kind, a, b, c, d in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
                yield kind, i + a, i + b, j + c, j + d
        i, j = anchor_i + 1, anchor_j + 1
        if anchor_i < len(old):
            yield "equal", anchor_i, i, anchor_j, j


def _anchors(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    """The longest run of unique lines that keep their order."""
    in_old, in_new = Counter(old), Counter(new)
    place = {line: j for j, line in enumerate(new) if in_new[line] == in_old[line] == 1}
    tails: list[tuple[int, int]] = []
    previous: dict[tuple[int, int], tuple[int, int] | None] = {}
    for pair in ((i, place[line]) for i, line in enumerate(old) if line in place):
        length = bisect_left(tails, pair[1], key=lambda tail: tail[1])
        previous[pair] = tails[length - 1] if length else None
        tails[length : length + 1] = [pair]
    run, last = [], tails[-1] if tails else None
    while last:
        run.append(last)
        last = previous[last]
    return run[::-1]
