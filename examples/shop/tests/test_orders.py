import unittest

from shop.db import connect
from shop.orders import orders_of


class OrdersTest(unittest.TestCase):
    def test_a_customer_sees_only_their_own_orders(self):
        db = connect(":memory:")
        db.execute("INSERT INTO orders VALUES (1, 7, 500, '2026-01-01', NULL), (2, 8, 900, '2026-01-01', NULL)")
        self.assertEqual([order["id"] for order in orders_of(db, 7)], [1])
