format: 1
request: There's no way to get rid of an API key once it's made. Let an admin list their organisation's keys and
  revoke one, without being able to lock the organisation out.
repository: ../../repos/invoicer
flaws: []
