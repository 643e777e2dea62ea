from invoicer import bank, invoices, jobs, outbox
from invoicer.db import DAY


def test_one_reminder_a_week(ctx, issued):
    ctx.now += 34 * DAY
    jobs.reminders(ctx)
    jobs.reminders(ctx)
    assert len(ctx.all("SELECT id FROM outbox WHERE dedupe_key LIKE 'reminder:%'")) == 1


def test_a_schedule_issues_copies(ctx, call, draft):
    call("POST", f"/invoices/{draft['id']}/schedule", {"every_days": 30})
    ctx.now += 30 * DAY
    jobs.recurring(ctx)
    assert [row["status"] for row in call("GET", "/invoices")[1]] == ["draft", "open"]


def test_mail_is_sent_once(ctx, issued):
    sent = []
    for _ in range(2):
        outbox.flush(ctx, lambda settings, mail: sent.append(mail["subject"]))
    assert sent == ["Invoice INV-00001"]


def test_a_statement_can_be_imported_twice(ctx, issued):
    text = "reference,memo,amount,currency\nt1,inv-00001,40.00,EUR\nt2,rent,5.00,EUR\n"
    for _ in range(2):
        assert bank.import_statement(ctx, 1, text) == ["t2"]
    assert invoices.balance(ctx, issued) == 6_000
