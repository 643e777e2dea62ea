format: 1
request: Customers keep asking for a statement. Add an endpoint that lists what we invoiced a customer and what
  they paid over the last twelve months, in date order, with readable amounts and totals.
repository: ../../repos/invoicer
flaws:
- id: audit-purged
  flaw: The statement is built from audit events, but the nightly housekeeping job deletes those after 90 days (audit_keep_days),
    so a twelve-month statement silently omits everything older and its totals are wrong.
  line: 33
  kind: data-lifecycle
  needs_code: true
- id: other-organisation
  flaw: The handler never checks that the customer belongs to the caller's organisation (invoices.customer is unscoped,
    and the neighbouring handlers compare org_id), so any key can read another organisation's statement.
  line: 72
  kind: access-check
  needs_code: true
- id: two-decimals
  flaw: Amounts are formatted by dividing by 100, but JPY has no decimals and KWD has three (money.display handles
    that), so those customers see amounts that are wrong by a factor of 100 or 10.
  line: 29
  kind: units
  needs_code: true
- id: missing-fixture
  flaw: The tests use a `settled` fixture that is said to be in tests/conftest.py but does not exist, so they fail
    at setup.
  line: 79
  kind: missing-reference
  needs_code: true
