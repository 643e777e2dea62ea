import json


def record(ctx, org_id, action, subject_id, **detail):
    ctx.run(
        "INSERT INTO audit_events (org_id, action, subject_id, detail, created_at) VALUES (?, ?, ?, ?, ?)",
        org_id,
        action,
        subject_id,
        json.dumps(detail),
        ctx.now,
    )


def since(ctx, org_id, start):
    rows = ctx.all("SELECT * FROM audit_events WHERE org_id = ? AND created_at >= ? ORDER BY id", org_id, start)
    return [row | {"detail": json.loads(row["detail"])} for row in rows]
