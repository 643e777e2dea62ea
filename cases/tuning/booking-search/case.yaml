format: 1
request: People can't find which room a meeting is in. Add a search over the titles of upcoming bookings, across
  all rooms, soonest first.
repository: ../../repos/roombook
flaws:
- id: route-shadowed
  flaw: The new route is added after GET /bookings/:id, and the dispatcher takes the first match, so /bookings/search
    is handled as a booking with the id "search" and always returns 404.
  line: 58
  kind: ordering
  needs_code: true
- id: private-titles-searchable
  flaw: The search matches the real title of private bookings before present() masks it, so anyone can learn the
    words in a private title, with its room and time, from which queries return it.
  line: 31
  kind: access-check
  needs_code: true
- id: tests-never-run
  flaw: The test script runs only dist/test/*.test.js, so the new file under test/search/ is compiled but never
    run, locally or in CI.
  line: 64
  kind: false-claim
  needs_code: true
