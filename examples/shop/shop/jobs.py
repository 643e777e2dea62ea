import sqlite3


def nightly(db: sqlite3.Connection) -> None:
    db.execute("DELETE FROM events WHERE created_at < datetime('now', '-7 days')")
    db.commit()
