from datetime import timedelta

from . import audit, money, outbox
from .web import ApiError


def customer(ctx, customer_id):
    row = ctx.one("SELECT * FROM customers WHERE id = ?", customer_id)
    if row is None:
        raise ApiError(404, "no such customer")
    return row


def get(ctx, org_id, invoice_id):
    row = ctx.one("SELECT * FROM invoices WHERE id = ? AND org_id = ?", invoice_id, org_id)
    if row is None:
        raise ApiError(404, "no such invoice")
    return row


def lines(ctx, invoice_id):
    return ctx.all("SELECT description, amount FROM invoice_lines WHERE invoice_id = ? ORDER BY id", invoice_id)


def balance(ctx, invoice):
    paid = ctx.one("SELECT COALESCE(SUM(amount), 0) AS n FROM payments WHERE invoice_id = ?", invoice["id"])["n"]
    return invoice["total"] - paid


def next_number(ctx, org_id):
    count = ctx.one("SELECT COUNT(*) AS n FROM invoices WHERE org_id = ?", org_id)["n"]
    return f"INV-{count + 1:05d}"


def add_line(ctx, invoice_id, description, amount):
    ctx.run(
        "INSERT INTO invoice_lines (invoice_id, description, amount) VALUES (?, ?, ?)", invoice_id, description, amount
    )


def create(ctx, buyer, items):
    org_id = buyer["org_id"]
    total = sum(item["amount"] for item in items)
    invoice_id = ctx.run(
        "INSERT INTO invoices (org_id, customer_id, number, status, currency, total, created_at)"
        " VALUES (?, ?, ?, 'draft', ?, ?, ?)",
        org_id,
        buyer["id"],
        next_number(ctx, org_id),
        buyer["currency"],
        total,
        ctx.now,
    ).lastrowid
    for item in items:
        add_line(ctx, invoice_id, item["description"], item["amount"])
    return get(ctx, org_id, invoice_id)


def issue(ctx, invoice):
    if invoice["status"] != "draft":
        raise ApiError(409, "only a draft can be issued")
    buyer = customer(ctx, invoice["customer_id"])
    due_on = (ctx.today + timedelta(days=ctx.settings.payment_terms_days)).isoformat()
    ctx.run("UPDATE invoices SET status = 'open', due_on = ? WHERE id = ?", due_on, invoice["id"])
    body = f"Please pay {money.display(invoice['total'], invoice['currency'])} by {due_on}."
    outbox.enqueue(ctx, f"issued:{invoice['id']}", buyer["email"], f"Invoice {invoice['number']}", body)
    audit.record(ctx, invoice["org_id"], "invoice.issued", invoice["id"], amount=invoice["total"])
    return get(ctx, invoice["org_id"], invoice["id"])


def pay(ctx, invoice, amount, reference):
    ctx.run(
        "INSERT INTO payments (invoice_id, amount, reference, received_at) VALUES (?, ?, ?, ?)",
        invoice["id"],
        amount,
        reference,
        ctx.now,
    )
    if balance(ctx, invoice) <= 0:
        ctx.run("UPDATE invoices SET status = 'paid' WHERE id = ?", invoice["id"])
    audit.record(ctx, invoice["org_id"], "payment.received", invoice["id"], amount=amount)


def overdue(ctx, days):
    cutoff = (ctx.today - timedelta(days=days)).isoformat()
    return ctx.all("SELECT * FROM invoices WHERE status = 'open' AND due_on <= ? ORDER BY id", cutoff)
