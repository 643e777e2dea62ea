import sqlite3


def orders_of(db: sqlite3.Connection, customer_id: int) -> list[dict[str, object]]:
    rows = db.execute("SELECT * FROM orders WHERE customer_id = ? ORDER BY id", (customer_id,))
    return [dict(row) for row in rows]


def record_event(db: sqlite3.Connection, order_id: int, kind: str, amount_cents: int) -> None:
    """`kind` is "paid" or "refunded"."""
    db.execute(
        "INSERT INTO events (order_id, kind, amount_cents, created_at) VALUES (?, ?, ?, datetime('now'))",
        (order_id, kind, amount_cents),
    )
