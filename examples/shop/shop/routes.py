import sqlite3
from dataclasses import dataclass

from shop.orders import orders_of


@dataclass
class Request:
    db: sqlite3.Connection
    customer_id: int
    """Who is logged in."""
    query: dict[str, str]


def list_orders(request: Request) -> list[dict[str, object]]:
    return orders_of(request.db, request.customer_id)


ROUTES = {"/orders": list_orders}
