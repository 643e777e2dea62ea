"""Whether the seats' keys and logins are there, for the places that list them."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor

from plan_council.core.seats import Provider, Seat
from plan_council.members.discovery import Availability, availability


def check_providers(seats: Iterable[Seat]) -> Callable[[Provider], Availability]:
    """Checks each distinct provider once, and returns a look-up. Seats on one model may differ in their keys."""
    providers: list[Provider] = []
    for seat in seats:
        if seat.provider not in providers:
            providers.append(seat.provider)
    with ThreadPoolExecutor() as pool:  # Each login check starts a program.
        states = list(pool.map(availability, providers))
    return lambda provider: states[providers.index(provider)]
