format: 1
request: Let admins record what each room has (screen, whiteboard, video conferencing), and let people filter the
  room list by those and by a minimum number of seats.
repository: ../../repos/roombook
flaws: []
