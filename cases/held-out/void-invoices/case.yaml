format: 1
request: We need to be able to void an invoice that was issued by mistake, as long as nothing has been paid on it.
  It keeps its number, but from then on it shouldn't count anywhere, take payments or be chased, and any schedule
  based on it should stop.
repository: ../../repos/invoicer
flaws:
- id: rebuild-cascades
  flaw: db.migrate wraps each migration in a transaction, where PRAGMA foreign_keys = OFF has no effect, so DROP
    TABLE invoices cascades and deletes every invoice line, payment and schedule.
  line: 14
  kind: data-loss
  needs_code: true
- id: unique-index-lost
  flaw: The rebuild does not recreate the unique index invoices_by_number from migration 003, so invoice numbers
    are no longer enforced as unique within an organisation.
  line: 33
  kind: migration
  needs_code: true
- id: billed-counts-void
  flaw: reports.billed selects status != 'draft' and is not changed, so void invoices still count in the billed
    total of the summary report.
  line: 5
  kind: missed-call-site
  needs_code: true
- id: bank-pays-void
  flaw: The bank import finds invoices by number and due date without looking at status and calls invoices.pay,
    so a transfer is recorded against a void invoice and can turn it into paid.
  line: 5
  kind: missed-call-site
  needs_code: true
- id: viewer-can-void
  flaw: The void route calls auth.require with no role, which defaults to viewer, so a read-only key can void invoices;
    the other writing routes need clerk or admin.
  line: 67
  kind: access-check
  needs_code: true
