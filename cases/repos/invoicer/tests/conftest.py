import pytest
from invoicer import api, auth, db
from invoicer.config import Settings
from invoicer.web import Request


@pytest.fixture
def ctx():
    conn = db.connect(":memory:")
    db.migrate(conn)
    with conn:
        conn.execute("INSERT INTO orgs (id, name) VALUES (1, 'First'), (2, 'Second')")
    yield db.Context(conn, Settings(), now=1_767_225_600)  # 2026-01-01
    conn.close()


@pytest.fixture
def call(ctx):
    with ctx.conn:
        keys = {(org, role): auth.create_key(ctx, org, role) for org in (1, 2) for role in auth.ROLES}

    def call(method, path, body=None, *, org=1, role="admin", query=None):
        ctx.conn.commit()
        return api.router.dispatch(ctx, Request(method, path, keys[org, role], query or {}, body or {}))

    return call


@pytest.fixture
def buyer(call):
    return call("POST", "/customers", {"name": "Acme", "email": "ap@example.com", "currency": "EUR"})[1]


@pytest.fixture
def draft(call, buyer):
    lines = [{"description": "Hosting", "amount": 10_000}]
    return call("POST", "/invoices", {"customer_id": buyer["id"], "lines": lines})[1]


@pytest.fixture
def issued(call, draft):
    return call("POST", f"/invoices/{draft['id']}/issue")[1]
