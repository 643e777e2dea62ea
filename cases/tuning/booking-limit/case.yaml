format: 1
request: A few people are hoarding rooms weeks ahead. Cap how many upcoming bookings one member can hold, 20 by
  default and configurable. Admins are exempt, and nobody should lose a booking they already have.
repository: ../../repos/roombook
flaws: []
