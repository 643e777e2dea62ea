import logging
import smtplib
from email.message import EmailMessage

log = logging.getLogger(__name__)


def enqueue(ctx, dedupe_key, recipient, subject, body):
    """Queue a message. Return False if there is one with this key already."""
    cursor = ctx.run(
        "INSERT OR IGNORE INTO outbox (dedupe_key, recipient, subject, body, created_at) VALUES (?, ?, ?, ?, ?)",
        dedupe_key,
        recipient,
        subject,
        body,
        ctx.now,
    )
    return cursor.rowcount == 1


def deliver(settings, mail):
    message = EmailMessage()
    message["From"] = settings.sender
    message["To"] = mail["recipient"]
    message["Subject"] = mail["subject"]
    message.set_content(mail["body"])
    with smtplib.SMTP(settings.smtp_host, timeout=20) as smtp:
        smtp.send_message(message)


def flush(ctx, send=deliver):
    for mail in ctx.all("SELECT * FROM outbox WHERE sent_at IS NULL ORDER BY id"):
        try:
            send(ctx.settings, mail)
        except (OSError, ValueError):
            log.exception("could not send mail %s", mail["id"])
            continue
        ctx.run("UPDATE outbox SET sent_at = ? WHERE id = ?", ctx.now, mail["id"])
        ctx.conn.commit()
