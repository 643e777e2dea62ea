import sqlite3
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from .config import Settings

MIGRATIONS = Path(__file__).parent / "migrations"
DAY = 86_400


@dataclass
class Context:
    """What one request or one job run works with."""

    conn: sqlite3.Connection
    settings: Settings
    now: int

    @property
    def today(self):
        return datetime.fromtimestamp(self.now, UTC).date()

    def one(self, sql, *args):
        row = self.conn.execute(sql, args).fetchone()
        return dict(row) if row else None

    def all(self, sql, *args):
        return [dict(row) for row in self.conn.execute(sql, args)]

    def run(self, sql, *args):
        return self.conn.execute(sql, args)


def connect(path):
    conn = sqlite3.connect(path, timeout=10)
    conn.row_factory = sqlite3.Row
    conn.execute("PRAGMA foreign_keys = ON")
    return conn


def migrate(conn):
    for path in sorted(MIGRATIONS.glob("*.sql")):
        number = int(path.name.split("_")[0])
        if number > conn.execute("PRAGMA user_version").fetchone()[0]:
            conn.executescript(f"BEGIN;\n{path.read_text()}\nPRAGMA user_version = {number};\nCOMMIT;")
