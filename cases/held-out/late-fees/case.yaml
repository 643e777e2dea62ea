format: 1
request: Add a one-off late fee of 2% of the unpaid balance to invoices that are 14 days overdue, automatically,
  and tell the customer. Not every deployment's contracts allow it, so ops need to be able to switch it on or off.
repository: ../../repos/invoicer
flaws:
- id: false-is-true
  flaw: config.load converts with type(default)(raw), and bool("false") is True, so setting INVOICER_LATE_FEES=false
    switches late fees on.
  line: 96
  kind: config
  needs_code: true
- id: never-scheduled
  flaw: 'Nothing runs every entry of JOBS: deploy/crontab names each job, and the plan adds no line for late-fees,
    so the job never runs in production.'
  line: 50
  kind: false-claim
  needs_code: true
- id: marker-purged
  flaw: The outbox row is the only record that the fee was charged, but housekeeping deletes sent mail after 14
    days, so an invoice that stays unpaid is charged the one-off fee again about every two weeks.
  line: 37
  kind: data-lifecycle
  needs_code: true
- id: total-not-updated
  flaw: 'invoices.add_line does not update the stored invoices.total, from which the balance is computed, so the
    fee is never owed: balance, reminders and reports omit it and the original amount settles the invoice.'
  line: 39
  kind: false-claim
  needs_code: true
- id: fee-copied-by-schedule
  flaw: The recurring job copies all the lines of a schedule's source invoice, so a late fee added to a source invoice
    is billed again on every later recurring invoice.
  line: 5
  kind: missed-call-site
  needs_code: true
- id: off-test-cannot-fail
  flaw: The test of the switched-off setting never advances the clock, so the invoice is not overdue and the test
    passes even if the switch is ignored.
  line: 85
  kind: vacuous-test
  needs_code: false
