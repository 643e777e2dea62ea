import sqlite3
from pathlib import Path

MIGRATIONS = Path(__file__).parent.parent / "migrations"


def connect(path: str) -> sqlite3.Connection:
    db = sqlite3.connect(path)
    db.row_factory = sqlite3.Row
    for file in sorted(MIGRATIONS.glob("*.sql")):
        number = int(file.name[:3])
        if number > db.execute("PRAGMA user_version").fetchone()[0]:
            db.executescript(f"{file.read_text()}\nPRAGMA user_version = {number};")
    return db
