"""Matches the rows of a bank's CSV statement to invoices."""

import csv
import re

from . import invoices, money


def find_invoice(ctx, org_id, memo):
    number = re.search(r"INV-\d+", memo.upper())
    if number is None:
        return None
    return ctx.one("SELECT * FROM invoices WHERE org_id = ? AND number = ? AND due_on IS NOT NULL", org_id, number[0])


def import_statement(ctx, org_id, text):
    """Record the payments, and return the references that need a person."""
    unmatched = []
    for row in csv.DictReader(text.splitlines()):
        invoice = find_invoice(ctx, org_id, row["memo"])
        if invoice is None or invoice["currency"] != row["currency"]:
            unmatched.append(row["reference"])
        elif not ctx.one(
            "SELECT 1 FROM payments WHERE invoice_id = ? AND reference = ?", invoice["id"], row["reference"]
        ):
            invoices.pay(ctx, invoice, money.parse(row["amount"], row["currency"]), row["reference"])
    return unmatched
