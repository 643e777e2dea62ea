format: 1
request: Abandoned drafts are cluttering the invoice list. Let clerks delete a draft, and clear out drafts older
  than 90 days automatically. Issued invoices must never be deleted, and finance wants attempts to delete one to
  show in the audit log.
repository: ../../repos/invoicer
flaws:
- id: number-reused
  flaw: invoices.next_number is the count of the organisation's invoices plus one, so after a draft other than the
    newest is deleted the next number is one already in use, and creating invoices (also by the recurring job) fails
    on the unique index.
  line: 30
  kind: broken-invariant
  needs_code: true
- id: schedules-deleted
  flaw: A draft can be the source of a recurring schedule, and schedules cascade on delete, so purging old drafts
    silently deletes live schedules and stops that recurring billing.
  line: 7
  kind: data-loss
  needs_code: true
- id: cutoff-is-text
  flaw: created_at holds integer epoch seconds but the cutoff is an ISO date string; in SQLite every integer is
    less than any text, so housekeeping deletes all drafts, however new.
  line: 35
  kind: units
  needs_code: true
- id: refusal-rolled-back
  flaw: The refusal is written to the audit log and then ApiError is raised, but Router.dispatch rolls the transaction
    back on an exception, so refused attempts are never recorded.
  line: 28
  kind: transaction
  needs_code: true
- id: migration-number
  flaw: Migration number 003 is already taken by 003_schedules.sql, so the migration runner skips the new file and
    the index is never created.
  line: 13
  kind: name-taken
  needs_code: true
