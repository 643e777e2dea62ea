"""Searches the repository's masked text, so that no pattern can tell what a mask hides."""

import re
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from plan_council.core.text import lines_of
from plan_council.evidence.pages import LINE_CHARACTERS
from plan_council.evidence.repository import Repository

SEARCH_SECONDS = 10
MAX_MATCHES = 1_000
_CACHE_CHARACTERS = 64_000_000
_PROSE = (".md", ".mdx", ".markdown", ".rst", ".txt", ".adoc")
_GENERATED = (".lock", "-lock.json", "-lock.yaml", ".sum", ".min.js", ".min.css", ".map", ".svg", ".snap", ".log")
_TEST = re.compile(r"(?:^|[/_.])(?:tests?|specs?|e2e|testdata|fixtures)[/_.]|Tests?\.")


def is_prose(path: str) -> bool:
    return path.lower().endswith(_PROSE) and not path.endswith(("CMakeLists.txt", "requirements.txt"))


def is_test(path: str) -> bool:
    return _TEST.search(path) is not None


def rank(path: str) -> int:
    """Source, then tests, then documents, then generated files."""
    return 3 if path.endswith(_GENERATED) else 2 if is_prose(path) else int(is_test(path))


@dataclass
class Matches:
    literal: bool
    """The query was not a valid expression."""
    lines: dict[str, list[tuple[int, str]]] = field(default_factory=dict)
    unsearched: int = 0
    """Files left when the search ran out of time or had found enough."""


class Search:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._screens: dict[str, str] = {}
        self._cached = 0

    def grep(self, query: str, files: list[str]) -> Matches:
        expression = _compile(query)
        matches = expression or (lambda line: query in line)
        found = Matches(literal=expression is None)
        deadline, total = time.monotonic() + SEARCH_SECONDS, 0

        def matching(text: str) -> Iterator[tuple[int, str]]:
            for number, line in enumerate(lines_of(text), 1):
                if time.monotonic() > deadline:
                    raise TimeoutError
                if matches(line[:LINE_CHARACTERS]):
                    yield number, line

        for done, path in enumerate(sorted(files, key=rank)):
            found.unsearched = len(files) - done
            if total >= MAX_MATCHES:
                return found
            try:
                screen = self._screen(path)
                worth_decoding = "\ufffd" in screen or "\0" in screen or any(matching(screen))
                if worth_decoding and (text := self._repository.text(path)) and (lines := list(matching(text))):
                    found.lines[path] = lines
                    total += len(lines)
            except TimeoutError:
                return found
        found.unsearched = 0
        return found

    def _screen(self, path: str) -> str:
        """A rough reading that rules most files out, at a fraction of the cost of finding their encoding."""
        if (screen := self._screens.get(path)) is None:
            rough = (self._repository.data(path) or b"").decode("utf-8-sig", errors="replace")
            screen = self._repository.redactor.mask_uncounted(rough.replace("\r\n", "\n").replace("\r", "\n"))
            if self._cached < _CACHE_CHARACTERS:
                self._screens[path] = screen
                self._cached += len(screen)
        return screen


def _compile(query: str) -> Callable[[str], bool] | None:
    """Pydantic carries Rust's regex engine, which takes linear time. One match in Python's can take years."""
    from pydantic_core import SchemaError, SchemaValidator, core_schema

    try:
        return SchemaValidator(core_schema.str_schema(pattern=query, regex_engine="rust-regex")).isinstance_python
    except (SchemaError, UnicodeError):
        return None
