format: 1
request: Rooms sit empty because people book and don't turn up. Add a check-in, done by tapping the door panel,
  and give the room back if nobody has checked in 10 minutes after the start. The panel team will ship their button
  about two weeks after our side is live.
repository: ../../repos/roombook
flaws:
- id: panels-cannot-post
  flaw: authenticate rejects every non-GET request from a panel token with 403 before the route runs, and the plan
    does not change it, so door panels cannot check in.
  line: 89
  kind: access-check
  needs_code: true
- id: released-still-blocks
  flaw: clashes() treats every status but "cancelled" as holding the room, so a released booking still blocks its
    slot and nobody can rebook it.
  line: 5
  kind: missed-call-site
  needs_code: true
- id: interval-in-seconds
  flaw: every() takes seconds but is given MINUTE (60,000), so the release job runs about every 17 hours rather
    than every minute.
  line: 104
  kind: units
  needs_code: true
- id: closures-released
  flaw: Facilities closures are stored as confirmed bookings that nobody checks in to, so the job releases them
    ten minutes in and the closed room shows as free; the closure sync does not restore them.
  line: 63
  kind: missed-call-site
  needs_code: true
- id: live-before-the-button
  flaw: Releasing is switched on at deploy with no flag, two weeks before the panels have a check-in button, so
    in that time nearly every real meeting is treated as a no-show and released.
  line: 138
  kind: ordering
  needs_code: false
