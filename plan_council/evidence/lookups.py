"""Serves a member's look-ups in the repository: read, grep and list."""

import asyncio
import fnmatch
import re
import threading

from plan_council.core.errors import suggest
from plan_council.core.lookups import Lookup
from plan_council.core.text import clip, counted, numbered, one_line
from plan_council.evidence.pages import PAGE_CHARACTERS, PAGE_LINES, page
from plan_council.evidence.repository import MAX_FILE_BYTES, Repository, is_secret
from plan_council.evidence.search import Matches, Search

MAX_FIELD = 1_000
_CITED_LINE = re.compile(r"(?::|#L)(\d{1,9})(?:[-:]L?\d+)?$")
_SHOWN_MATCHES = 80


class RepositoryLookups:
    tools: tuple[str, ...] = ("read", "grep", "list")

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._search = Search(repository)
        # Searches take turns: side by side they would only share one core, and use up each other's time limit.
        self._searching = threading.Lock()

    async def serve(self, lookup: Lookup) -> str:
        answer = await asyncio.to_thread(self._answer, lookup)
        self._repository.redactor.count(answer)
        return answer

    def text_of(self, path: str) -> str | None:
        found = self._find(path[:MAX_FIELD])
        return self._repository.text(found[0]) if len(found) == 1 else None

    def _find(self, path: str) -> list[str]:
        return self._repository.find(path) or self._repository.find(_CITED_LINE.sub("", path).lstrip("/"))

    def _answer(self, lookup: Lookup) -> str:
        if lookup.tool not in self.tools:
            return f"There is no such look-up: {suggest(lookup.tool, self.tools)}"
        if max(len(lookup.path), len(lookup.query)) > MAX_FIELD:
            return f"A path or a query can have at most {MAX_FIELD:,} characters."
        found = self._find(lookup.path)
        if is_glob := not found and re.search(r"[*?{]", lookup.path):
            found = self._glob(lookup.path)
        if not found:
            return self._missing(lookup.path)
        if lookup.tool == "grep":
            return self._grep(lookup.query, tuple(found))
        if len(found) > 1 or (is_glob and lookup.tool == "list"):
            return f"Found {counted(len(found), 'path')}:\n{_names(found, lookup.line)}"
        if found[0] in self._repository.folders:
            return self._list(found[0], lookup.line)
        cited = _CITED_LINE.search(lookup.path)
        return self._read(found[0], lookup.line or (int(cited[1]) if cited else 1))

    def _read(self, path: str, line: int) -> str:
        text = self._repository.text(path)
        if text is None:
            return f"{path} is not read: it is binary, over {MAX_FILE_BYTES // 10**6} MB, or a link to what is not."
        return f"{path}\n{page(text, line)}"

    def _list(self, folder: str, first: int | None) -> str:
        names = sorted(self._repository.folders[folder], key=lambda name: (not name.endswith("/"), name))
        return f"{folder or './'} holds:\n{_names(names, first)}"

    def _glob(self, glob: str) -> list[str]:
        glob = self._repository.relative(glob) or ""
        choice = re.fullmatch(r"([^{]*)\{([^}]*)\}(.*)", glob)
        globs = [choice[1] + option + choice[3] for option in choice[2].split(",")] if choice else [glob]
        # Here * crosses folders, so **/ adds nothing to it. A glob matches at any depth.
        patterns = ["*/" + re.sub(r"\*\*/\*?", "*", glob) for glob in globs[:20]]
        matches = re.compile("|".join(map(fnmatch.translate, patterns))).match
        return [path for path in self._repository.files if matches("/" + path)]

    def _missing(self, written: str) -> str:
        path = self._repository.relative(written)
        if path is None:
            return "That path is outside the repository. Give a path from its root."
        if is_secret(path) or self._repository.withheld(path):
            return f"{one_line(path)} is not read: ignored and secret files are withheld."
        answer = f"{one_line(path)} is not in the repository."
        if similar := self._repository.similar(path, limit=5):
            return f"{answer} Nearest: {', '.join(similar)}"
        folders = [path[: slash.end()] for slash in re.finditer("/", path)]
        nearest = max((folder for folder in folders if folder in self._repository.folders), default="")
        return f"{answer} {self._list(nearest, 1)}"

    def _grep(self, query: str, places: tuple[str, ...]) -> str:
        if not query.strip():
            return 'A grep needs a "query".'
        folders = tuple(place for place in places if place in self._repository.folders)
        named = set(places)
        files = [path for path in self._repository.files if path in named or path.startswith(folders)]
        with self._searching:
            matches = self._search.grep(query, files)
        rows = _rows(matches) or [f"No match in {counted(len(files) - matches.unsearched, 'file')}."]
        if matches.literal:
            rows.append("(The query is not a valid expression without look-around, so it was searched as plain text.)")
        if matches.unsearched:
            rows.append(f"(The search stopped with {counted(matches.unsearched, 'file')} left: narrow it.)")
        if not self._repository.fully_listed:
            rows.append("(The folder is too large to list in full, so its deepest files were not searched.)")
        return "\n".join(rows)


def _rows(matches: Matches) -> list[str]:
    """Every file gets a share, so that one file with many matches hides no other."""
    total = sum(map(len, matches.lines.values()))
    share = total if total <= _SHOWN_MATCHES else max(3, _SHOWN_MATCHES // len(matches.lines))
    rows: list[str] = []
    shown = size = 0
    for path, lines in matches.lines.items():
        for index, (number, line) in enumerate(lines[:share]):
            heading = f"{path} ({counted(len(lines), 'line')})\n" if index == 0 else ""
            row = heading + numbered(clip(line.strip(), 240), number)
            size += len(row) + 1
            if size <= PAGE_CHARACTERS:
                rows.append(row)
                shown += 1
    if shown < total:
        rows.append(f"({shown} of {total:,} matches in {counted(len(matches.lines), 'file')}: narrow the search.)")
    return rows


def _names(names: list[str], first: int | None) -> str:
    start = max(first or 1, 1) - 1
    shown = "\n".join(names[start : start + PAGE_LINES])
    if len(shown) > PAGE_CHARACTERS:
        shown = shown[:PAGE_CHARACTERS].rpartition("\n")[0]
    end = start + shown.count("\n") + 1
    return f"{shown}\n({len(names) - end:,} more: ask for line {end + 1}.)" if end < len(names) else shown
