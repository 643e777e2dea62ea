format: 1
request: We want to send a build to an outside tester without giving them a token. Add download links for a single
  artifact that stop working after 24 hours. Our logs go to a shared dashboard, so nothing in them should give access
  to a build.
repository: ../../repos/stashd
flaws:
- id: token-still-required
  flaw: The identify middleware wraps the whole mux and answers 401 without a known token, so leaving out need()
    is not enough and an outside tester cannot use the link; the tests hide it by sending a token.
  line: 85
  kind: unsupported-path
  needs_code: true
- id: secret-in-status
  flaw: GET /v1/status returns the whole Config with only Tokens cleared, so the new link_secret is shown to any
    token holder, who can then sign links for any project.
  line: 15
  kind: leak
  needs_code: true
- id: signature-logged
  flaw: The logging middleware prints r.URL with its query string, so every use of a link writes the complete working
    link to the shared logs.
  line: 7
  kind: leak
  needs_code: true
- id: empty-secret
  flaw: link_secret defaults to empty and nothing requires it or disables links without it, so on such servers links
    are signed with an empty key and anyone can forge one.
  line: 25
  kind: unsafe-default
  needs_code: false
- id: fields-run-together
  flaw: 'Project, name and expiry are signed with no separator, so one signature fits other splits: a link for build12
    also opens build1 with a far later expiry, or an artifact in a project with a related name.'
  line: 48
  kind: logic
  needs_code: false
