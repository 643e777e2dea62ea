format: 1
request: Some customers won't pay unless we quote their purchase order number. Let a clerk give one when creating
  an invoice, and quote it in the invoice mail and in reminders. Recurring invoices should carry the same number
  as their source.
repository: ../../repos/invoicer
flaws: []
