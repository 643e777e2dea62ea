"""Documents cut into passages and ranked by BM25, in one SQLite database.

Changing the tables, or how `_terms` cuts words, needs a new FORMAT and a migration from the last.
"""

import re
import sqlite3
import unicodedata
import weakref
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from plan_council.core.errors import UsageError
from plan_council.core.text import lines_of

FORMAT = 1
SHORT_PASSAGE, LONG_PASSAGE = 400, 1200
MAX_QUERY_TERMS = 64

_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS origins (origin TEXT PRIMARY KEY);
CREATE TABLE IF NOT EXISTS reads (
    location TEXT PRIMARY KEY, origin TEXT NOT NULL REFERENCES origins ON DELETE CASCADE, stamp TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS documents (
    source TEXT PRIMARY KEY, location TEXT REFERENCES reads ON DELETE CASCADE, date TEXT NOT NULL, text TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS passages (
    id INTEGER PRIMARY KEY, source TEXT NOT NULL REFERENCES documents ON DELETE CASCADE,
    line INTEGER NOT NULL, text TEXT NOT NULL);
CREATE INDEX IF NOT EXISTS documents_by_location ON documents (location);
CREATE INDEX IF NOT EXISTS passages_by_source ON passages (source);
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5 (
    terms, tokenize = "porter unicode61 remove_diacritics 2 categories 'L* N* M*'");
CREATE TRIGGER IF NOT EXISTS forget_words AFTER DELETE ON passages BEGIN DELETE FROM words WHERE rowid = old.id; END;
PRAGMA user_version = {FORMAT};
COMMIT;
"""
# Scripts in which spaces do not mark the words: Thai, kana, Han and Hangul.
_UNSPACED = re.compile(
    "[\u0e01-\u0e4e\u3005\u3041-\u3096\u30a1-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7a3\U00020000-\U000323af]+"
)


@dataclass(frozen=True)
class Document:
    source: str
    """What members cite: a path, a URL or an attachment's name."""
    text: str
    date: str = ""
    """YYYY-MM-DD."""


@dataclass(frozen=True)
class Passage:
    source: str
    date: str
    line: int
    text: str


class Index:
    def __init__(self, file: Path | None = None) -> None:
        """Without a file, the index lives in memory."""
        self.db = sqlite3.connect(file or ":memory:", timeout=30, check_same_thread=False)
        self.close = weakref.finalize(self, self.db.close)
        try:
            (version,) = self.db.execute("PRAGMA user_version").fetchone()
            if version > FORMAT:
                self.close()
                raise UsageError(f"{file} is in format {version}, from a newer plan-council: upgrade to use it.")
            if version == 0:
                self.db.execute("PRAGMA journal_mode = WAL")  # a refresh must not block a council that is reading
                self.db.executescript(_SCHEMA)
            self.db.execute("PRAGMA foreign_keys = ON")
        except sqlite3.DatabaseError as error:
            self.close()
            if "fts5" in str(error):
                raise UsageError(
                    "This Python's SQLite has no FTS5 search: use Python from python.org or uv."
                ) from error
            raise UsageError(f"{file} cannot be opened ({error}): restore it, or remove the base.") from error

    def put(self, document: Document, location: str | None = None) -> None:
        """Replaces any document of the same source. `location` is the file or URL that it was read from."""
        self.db.execute("DELETE FROM documents WHERE source = ?", (document.source,))
        self.db.execute(
            "INSERT INTO documents VALUES (?, ?, ?, ?)", (document.source, location, document.date, document.text)
        )
        for line, text in _passages(document.text):
            row = self.db.execute("INSERT INTO passages VALUES (NULL, ?, ?, ?)", (document.source, line, text))
            self.db.execute("INSERT INTO words (rowid, terms) VALUES (?, ?)", (row.lastrowid, _terms(text)))

    def get(self, source: str) -> Document | None:
        row = self.db.execute("SELECT source, text, date FROM documents WHERE source = ?", (source,)).fetchone()
        return Document(*row) if row else None

    def sources(self) -> list[str]:
        return [source for (source,) in self.db.execute("SELECT source FROM documents")]

    def search(self, query: str, limit: int, source: str | None = None) -> list[Passage]:
        """The passages that hold any of the words, best first; with a `source`, in that document only."""
        letters = (c if unicodedata.category(c)[0] in "LNM" else " " for c in _terms(query, singles=False))
        terms = list(dict.fromkeys("".join(letters).split()))[:MAX_QUERY_TERMS]
        if not terms:
            return []
        rows = self.db.execute(
            """WITH best AS (
                SELECT rowid AS id, bm25(words) AS score FROM words
                WHERE words MATCH :terms
                AND (:source IS NULL OR +rowid IN (SELECT id FROM passages WHERE source = :source))
                ORDER BY score LIMIT :limit)
            SELECT source, date, line, passages.text
            FROM best JOIN passages USING (id) JOIN documents USING (source) ORDER BY score, date DESC""",
            {"terms": " OR ".join(f'"{term}"' for term in terms), "source": source, "limit": limit},
        )
        return [Passage(*row) for row in rows]


def _terms(text: str, singles: bool = True) -> str:
    """Unspaced scripts become overlapping pairs. The index also holds single characters, for one-character words."""

    def pairs(match: re.Match[str]) -> str:
        run = match[0]
        both = [run[start : start + 2] for start in range(len(run) - 1)]
        return f" {' '.join([*both, *run] if singles or not both else both)} "

    return _UNSPACED.sub(pairs, unicodedata.normalize("NFKC", text))


def _passages(text: str) -> Iterator[tuple[int, str]]:
    """Each passage with its first line's number. It ends at a paragraph's end where it can."""
    first, held = 1, ""
    for number, line in enumerate(lines_of(text), 1):
        paragraph_ends = not line.strip() and len(held) >= SHORT_PASSAGE
        if held and (paragraph_ends or len(held) + len(line) > LONG_PASSAGE):
            yield first, held.rstrip()
            held = ""
        if held:
            held += f"\n{line}"
        elif line.strip():
            first, held = number, line
    if held:
        yield first, held.rstrip()
