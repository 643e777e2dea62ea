from . import invoices


def billed(ctx, org_id):
    rows = ctx.all(
        "SELECT currency, SUM(total) AS total FROM invoices WHERE org_id = ? AND status != 'draft' GROUP BY currency",
        org_id,
    )
    return {row["currency"]: row["total"] for row in rows}


def outstanding(ctx, org_id):
    totals = {}
    for invoice in ctx.all("SELECT * FROM invoices WHERE org_id = ? AND status = 'open'", org_id):
        totals[invoice["currency"]] = totals.get(invoice["currency"], 0) + invoices.balance(ctx, invoice)
    return totals
