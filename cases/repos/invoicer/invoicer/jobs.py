from datetime import date, timedelta

from . import invoices, money, outbox
from .db import DAY


def reminders(ctx):
    year, week, _ = ctx.today.isocalendar()
    for invoice in invoices.overdue(ctx, ctx.settings.reminder_after_days):
        buyer = invoices.customer(ctx, invoice["customer_id"])
        owed = money.display(invoices.balance(ctx, invoice), invoice["currency"])
        key = f"reminder:{invoice['id']}:{year}-{week}"
        outbox.enqueue(ctx, key, buyer["email"], f"{invoice['number']} is overdue", f"{owed} is still to be paid.")


def recurring(ctx):
    due = ctx.all(
        "SELECT s.*, i.customer_id FROM schedules s JOIN invoices i ON i.id = s.source_id WHERE s.next_on <= ?",
        ctx.today.isoformat(),
    )
    for schedule in due:
        buyer = invoices.customer(ctx, schedule["customer_id"])
        invoices.issue(ctx, invoices.create(ctx, buyer, invoices.lines(ctx, schedule["source_id"])))
        next_on = date.fromisoformat(schedule["next_on"]) + timedelta(days=schedule["every_days"])
        ctx.run("UPDATE schedules SET next_on = ? WHERE id = ?", next_on.isoformat(), schedule["id"])


def housekeeping(ctx):
    ctx.run("DELETE FROM audit_events WHERE created_at < ?", ctx.now - ctx.settings.audit_keep_days * DAY)
    ctx.run("DELETE FROM outbox WHERE sent_at < ?", ctx.now - ctx.settings.mail_keep_days * DAY)


JOBS = {
    "send-mail": outbox.flush,
    "recurring": recurring,
    "reminders": reminders,
    "housekeeping": housekeeping,
}
