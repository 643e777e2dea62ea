"""Settings, each of which INVOICER_<NAME> overrides."""

import os
from dataclasses import dataclass, fields


@dataclass(frozen=True)
class Settings:
    database: str = "invoicer.db"
    smtp_host: str = "localhost"
    sender: str = "billing@example.com"
    payment_terms_days: int = 30
    reminder_after_days: int = 3
    audit_keep_days: int = 90
    mail_keep_days: int = 14
    page_size: int = 50


def load(env=os.environ):
    values = {}
    for field in fields(Settings):
        raw = env.get(f"INVOICER_{field.name.upper()}")
        if raw is not None:
            values[field.name] = type(field.default)(raw)
    return Settings(**values)
