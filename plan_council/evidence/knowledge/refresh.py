"""Bringing an index up to date with the files, folders, URLs and feeds that it was filled from.

An *origin* is what the user added. It is read from one or more *locations* (a folder has many), and a location gives
one or more documents (a feed has many). A location's *stamp* tells whether it changed.
"""

import asyncio
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from email.utils import parsedate
from pathlib import Path

from plan_council.core.errors import UsageError
from plan_council.evidence.documents import extract, read_file
from plan_council.evidence.download import AT_ONCE, download, is_url, without_login
from plan_council.evidence.folders import files_at, local_path
from plan_council.evidence.knowledge.feeds import feed_entries, is_feed
from plan_council.evidence.knowledge.index import Document, Index
from plan_council.evidence.redaction import Redactor


@dataclass
class Changes:
    added: int = 0
    updated: int = 0
    removed: int = 0
    skipped: list[str] = field(default_factory=list)
    """Why files in a folder were left out."""
    failed: list[str] = field(default_factory=list)
    """Why origins could not be read."""


def origin_of(location: str) -> str:
    return location if is_url(location) else local_path(location).as_posix()


class Refresh:
    def __init__(self, index: Index, redactor: Redactor) -> None:
        self.changes = Changes()
        self._index, self._db, self._redactor = index, index.db, redactor

    async def read(self, origins: Sequence[str]) -> None:
        """One origin's failure does not stop the others."""
        gate = asyncio.Semaphore(AT_ONCE)

        async def read_one(origin: str) -> None:
            try:
                async with gate:
                    if is_url(origin):
                        await self._read_url(origin)
                    else:
                        self.read_path(Path(origin))
            except UsageError as error:
                self.changes.failed.append(self._redactor.mask(str(error)))

        # Folders go first: reading one holds up the loop, which would use up the time of a download already under way.
        await asyncio.gather(*map(read_one, sorted(dict.fromkeys(origins), key=is_url)))

    def read_path(self, path: Path) -> None:
        origin = path.as_posix()
        before = {place for (place,) in self._db.execute("SELECT location FROM reads WHERE origin = ?", (origin,))}
        if not path.exists() and self._db.execute("SELECT 1 FROM origins WHERE origin = ?", (origin,)).fetchone():
            self.changes.skipped.append(f"{path} is gone: its documents return when it does.")
            files = []
        else:
            files = files_at(path, self._redactor, self.changes.skipped.append)
        with self._db:
            for file in files:
                try:
                    self._read_file(origin, file)
                    before.discard(file.as_posix())
                except UsageError as error:
                    if file == path:
                        raise
                    self.changes.skipped.append(str(error))
            for gone in before:
                self.changes.removed += self._db.execute("DELETE FROM documents WHERE location = ?", (gone,)).rowcount
                self._db.execute("DELETE FROM reads WHERE location = ?", (gone,))
            self._remember(origin)

    def _read_file(self, origin: str, file: Path) -> None:
        status, location = file.stat(), file.as_posix()
        stamp = f"{status.st_mtime_ns} {status.st_size}"
        if self._changed(location, stamp):
            self._store(origin, location, stamp, read_file(file), "", str(date.fromtimestamp(status.st_mtime)))

    async def _read_url(self, url: str) -> None:
        reply = await download(url, allow_private=True)
        stamp = hashlib.sha256(reply.data).hexdigest()
        if self._changed(url, stamp):
            modified = parsedate(reply.last_modified)
            day = "{:04}-{:02}-{:02}".format(*modified) if modified else str(date.today())
            with self._db:
                self._store(url, url, stamp, reply.data, reply.content_type, day)

    def _changed(self, location: str, stamp: str) -> bool:
        same = self._db.execute("SELECT 1 FROM reads WHERE location = ? AND stamp = ?", (location, stamp)).fetchone()
        return same is None

    def _remember(self, origin: str) -> None:
        self._db.execute("INSERT OR IGNORE INTO origins VALUES (?)", (origin,))

    def _store(self, origin: str, location: str, stamp: str, data: bytes, content_type: str, day: str) -> None:
        """Entries that have dropped off a feed stay: a feed shows only its newest."""
        name, feed = without_login(location), is_feed(data)
        if feed:
            documents = feed_entries(data, name, self._redactor, content_type)
        else:
            documents = [Document(name, extract(data, name, self._redactor, content_type))]
        self._remember(origin)
        self._db.execute(
            "INSERT INTO reads VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET stamp = excluded.stamp",
            (location, origin, stamp),
        )
        for document in documents:
            source, text = self._redactor.mask(document.source), document.text
            old = self._db.execute("SELECT location, text FROM documents WHERE source = ?", (source,)).fetchone()
            # A feed's summary never replaces a page that was added in full, or another feed's entry.
            if old == (location, text) or (old and feed and old[0] != location):
                continue
            self._index.put(Document(source, text, document.date or day), location)
            if old:
                self.changes.updated += 1
            else:
                self.changes.added += 1
