format: 1
request: Let people move a booking to a different time or change its length, in the same room, instead of cancelling
  and rebooking. They should get a chat message about the change.
repository: ../../repos/roombook
flaws:
- id: patch-body-ignored
  flaw: The server reads a body only for POST and PUT, so a real PATCH request arrives with an empty body and can
    never change the time; the tests call dispatch directly and miss it.
  line: 56
  kind: unsupported-path
  needs_code: true
- id: clashes-with-itself
  flaw: checkSlot does not exclude the booking being moved, so any new span that overlaps the old one, such as extending
    it or shifting it by 15 minutes, is refused with 409.
  line: 25
  kind: wrong-helper
  needs_code: true
- id: old-day-stale
  flaw: Only the cached agenda of the new day is dropped, so after a move to another day the old day's agenda keeps
    showing the booking.
  line: 31
  kind: stale-cache
  needs_code: true
- id: reminder-not-reset
  flaw: remindedAt is not cleared on a move, so a booking that is moved after its reminder went out gets no reminder
    for the new time.
  line: 13
  kind: stale-state
  needs_code: true
- id: missing-message
  flaw: messages/en.json has no "changed" message and the plan adds none, so notify throws a TypeError and the move
    fails and is rolled back.
  line: 28
  kind: missing-reference
  needs_code: true
