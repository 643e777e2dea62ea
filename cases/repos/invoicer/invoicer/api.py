from . import audit, auth, invoices, money, reports
from .db import DAY
from .web import ApiError, Router

router = Router()


@router.route("POST", "/keys")
def create_key(ctx, request):
    org_id = auth.require(ctx, request, "admin")
    role = request.value("role", str)
    if role not in auth.ROLES:
        raise ApiError(400, "unknown role")
    return {"key": auth.create_key(ctx, org_id, role)}


@router.route("POST", "/customers")
def create_customer(ctx, request):
    org_id = auth.require(ctx, request, "clerk")
    name, email, currency = (request.value(key, str) for key in ("name", "email", "currency"))
    if currency not in money.DECIMALS:
        raise ApiError(400, "unknown currency")
    sql = "INSERT INTO customers (org_id, name, email, currency) VALUES (?, ?, ?, ?)"
    return invoices.customer(ctx, ctx.run(sql, org_id, name, email, currency).lastrowid)


@router.route("GET", "/customers/{customer_id}")
def show_customer(ctx, request, customer_id):
    org_id = auth.require(ctx, request)
    buyer = invoices.customer(ctx, customer_id)
    if buyer["org_id"] != org_id:
        raise ApiError(404, "no such customer")
    return buyer


@router.route("GET", "/invoices")
def list_invoices(ctx, request):
    org_id = auth.require(ctx, request)
    sql = "SELECT * FROM invoices WHERE org_id = ? AND id > ? ORDER BY id LIMIT ?"
    return ctx.all(sql, org_id, request.query.get("after", 0), ctx.settings.page_size)


@router.route("POST", "/invoices")
def create_invoice(ctx, request):
    org_id = auth.require(ctx, request, "clerk")
    buyer = invoices.customer(ctx, request.value("customer_id", int))
    if buyer["org_id"] != org_id:
        raise ApiError(404, "no such customer")
    items = request.value("lines", list)
    if not items or not all(valid_line(item) for item in items):
        raise ApiError(400, "each line needs a description and a whole amount")
    return invoices.create(ctx, buyer, items)


def valid_line(item):
    return isinstance(item, dict) and type(item.get("amount")) is int and type(item.get("description")) is str


@router.route("GET", "/invoices/{invoice_id}")
def show_invoice(ctx, request, invoice_id):
    invoice = invoices.get(ctx, auth.require(ctx, request), invoice_id)
    return invoice | {"lines": invoices.lines(ctx, invoice["id"]), "balance": invoices.balance(ctx, invoice)}


@router.route("POST", "/invoices/{invoice_id}/issue")
def issue_invoice(ctx, request, invoice_id):
    return invoices.issue(ctx, invoices.get(ctx, auth.require(ctx, request, "clerk"), invoice_id))


@router.route("POST", "/invoices/{invoice_id}/payments")
def add_payment(ctx, request, invoice_id):
    invoice = invoices.get(ctx, auth.require(ctx, request, "clerk"), invoice_id)
    if invoice["status"] != "open":
        raise ApiError(409, "the invoice is not open")
    amount = request.value("amount", int)
    if amount <= 0:
        raise ApiError(400, "amount must be positive")
    invoices.pay(ctx, invoice, amount, request.value("reference", str))
    return {"balance": invoices.balance(ctx, invoice)}


@router.route("POST", "/invoices/{invoice_id}/schedule")
def schedule_invoice(ctx, request, invoice_id):
    invoice = invoices.get(ctx, auth.require(ctx, request, "clerk"), invoice_id)
    every_days = request.value("every_days", int)
    if not 1 <= every_days <= 366:
        raise ApiError(400, "every_days must be from 1 to 366")
    sql = "INSERT INTO schedules (source_id, every_days, next_on) VALUES (?, ?, date(?, ?))"
    return {"id": ctx.run(sql, invoice["id"], every_days, ctx.today.isoformat(), f"+{every_days} days").lastrowid}


@router.route("GET", "/reports/summary")
def summary(ctx, request):
    org_id = auth.require(ctx, request)
    return {"billed": reports.billed(ctx, org_id), "outstanding": reports.outstanding(ctx, org_id)}


@router.route("GET", "/audit")
def recent_events(ctx, request):
    return audit.since(ctx, auth.require(ctx, request, "admin"), ctx.now - 30 * DAY)
