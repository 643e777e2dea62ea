def test_issuing_sets_the_due_date_and_mails_the_customer(ctx, issued):
    assert (issued["number"], issued["status"], issued["due_on"]) == ("INV-00001", "open", "2026-01-31")
    assert ctx.one("SELECT body FROM outbox")["body"] == "Please pay 100.00 EUR by 2026-01-31."


def test_payments_settle_an_invoice(call, issued):
    path = f"/invoices/{issued['id']}"
    assert call("POST", f"{path}/payments", {"amount": 4_000, "reference": "a"}) == (200, {"balance": 6_000})
    call("POST", f"{path}/payments", {"amount": 6_000, "reference": "b"})
    assert call("GET", path)[1]["status"] == "paid"


def test_organisations_are_kept_apart(call, buyer, draft):
    assert call("GET", f"/invoices/{draft['id']}", org=2)[0] == 404
    assert call("GET", f"/customers/{buyer['id']}", org=2)[0] == 404


def test_a_viewer_cannot_issue(call, draft):
    assert call("POST", f"/invoices/{draft['id']}/issue", role="viewer")[0] == 403


def test_summary(call, issued):
    call("POST", f"/invoices/{issued['id']}/payments", {"amount": 2_500, "reference": "a"})
    assert call("GET", "/reports/summary")[1] == {"billed": {"EUR": 10_000}, "outstanding": {"EUR": 7_500}}
