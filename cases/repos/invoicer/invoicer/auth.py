import hashlib
import secrets

from .web import ApiError

ROLES = ("viewer", "clerk", "admin")


def digest(key):
    return hashlib.sha256(key.encode()).hexdigest()


def create_key(ctx, org_id, role):
    key = secrets.token_urlsafe(24)
    ctx.run(
        "INSERT INTO api_keys (org_id, key_hash, role, created_at) VALUES (?, ?, ?, ?)",
        org_id,
        digest(key),
        role,
        ctx.now,
    )
    return key


def require(ctx, request, role="viewer"):
    """Return the caller's organisation id, if its key has this role or a higher one."""
    key = ctx.one("SELECT org_id, role FROM api_keys WHERE key_hash = ?", digest(request.key))
    if key is None:
        raise ApiError(401, "unknown API key")
    if ROLES.index(key["role"]) < ROLES.index(role):
        raise ApiError(403, f"this needs the {role} role")
    return key["org_id"]
