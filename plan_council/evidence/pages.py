"""A long text, a page at a time."""

from plan_council.core.text import clip, counted, lines_of, numbered

PAGE_LINES = 200
PAGE_CHARACTERS = 12_000
LINE_CHARACTERS = 2_000


def page(text: str, first_line: int | None = 1) -> str:
    """Numbered lines from `first_line`, then where they end and how to read on."""
    if not text:
        return "(The text is empty.)"
    lines = lines_of(text)
    first = max(first_line or 1, 1)
    if first > len(lines):
        return f"(There is no line {first}: the text has {counted(len(lines), 'line')}.)"
    shown, size = [], 0
    for number, line in enumerate(lines[first - 1 : first - 1 + PAGE_LINES], first):
        row = numbered(clip(line, LINE_CHARACTERS), number)
        size += len(row) + 1
        if size > PAGE_CHARACTERS:
            break
        shown.append(row)
    last = first + len(shown) - 1
    more = f"To read on, ask for line {last + 1}." if last < len(lines) else "That is the end."
    return "\n".join([*shown, f"(Lines {first}-{last} of {len(lines)}. {more})"])
