"""How fast the dashboard's pages are served with 1,000 sessions: python benchmarks/dashboard.py

The sessions are copies of one review of a 3,500-line plan, by a scripted council on loopback.
"""

import json
import os
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from plan_council import Council
from plan_council.session.store import session_named
from plan_council.ui.web.server import serving
from tests.support.council import PLAN, finding, opening, script, write_config
from tests.support.dashboard import Visitor
from tests.support.loopback import Loopback

SESSIONS = 1_000
REPEATS = 20
LONG_PLAN = PLAN + "".join(f"- Edit `part{number}.py` with care.\n" for number in range(3_493))


def fill_store() -> str:
    findings = [finding(line, plan=LONG_PLAN) for line in range(100, 3_500, 300)]
    with Loopback(script(critic_opening=opening(*findings))) as provider:
        write_config(provider.url)
        session = session_named(Council().run(plan=LONG_PLAN, no_repo=True).session)
    meta = json.loads((session.folder / "meta.json").read_bytes())
    for number in range(SESSIONS - 1):
        copy = shutil.copytree(session.folder, session.folder.with_name(f"20260101-000000-{number:04x}"))
        (copy / "meta.json").write_text(json.dumps(meta | {"id": copy.name, "created": meta["created"] - number * 60}))
    return session.id


def milliseconds(visitor: Visitor, path: str) -> float:
    began = time.perf_counter()
    visitor.get(path).raise_for_status()
    return (time.perf_counter() - began) * 1_000


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        os.environ["COUNCIL_HOME"] = home
        pages = {
            "list": "",
            "search of every report": "?q=absent",
            "review beside its plan": f"sessions/{fill_store()}",
        }
        with serving(0, {}) as server, Visitor(server.url) as visitor:
            for name, path in pages.items():
                first, *later = (milliseconds(visitor, path) for _ in range(1 + REPEATS))
                print(
                    f"{name}: first {first:.0f} ms, then median {statistics.median(later):.0f}, most {max(later):.0f}"
                )


if __name__ == "__main__":
    main()
