"""A program that uses the Python API. For each line of stdin, it runs that many reviews of a plan at once."""

import asyncio
import sys

from plan_council import Council


async def review(council: Council, count: int) -> None:
    await asyncio.gather(*(council.areview() for _ in range(count)))


if __name__ == "__main__":
    council = Council(file=sys.argv[1], no_repo=True, fresh=True)
    for line in sys.stdin:
        asyncio.run(review(council, int(line)))
        print("done", flush=True)
