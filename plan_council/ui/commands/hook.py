"""`council hook`: answers a coding agent's plan event. It always exits 0, since hosts take 2 as a refusal."""

import argparse
import json
import os
import sys
import time
from contextlib import redirect_stdout
from typing import NoReturn

from plan_council.core.errors import UsageError
from plan_council.core.text import clip, one_line
from plan_council.members.cli.environment import MEMBER_MARKER
from plan_council.ui.hosts.host import Json
from plan_council.ui.hosts.known import HOSTS
from plan_council.ui.hosts.pause import VARIABLE, set_paused, why_paused

_MAX_EVENT_MB = 16


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "action",
        nargs="?",
        choices=["pause", "resume", "status"],
        help=f"switch the hook off or on in every agent, or show which it is; {VARIABLE}=off pauses it in one shell",
    )
    parser.error = _bad_arguments  # type: ignore[method-assign]


def main(args: argparse.Namespace) -> int:
    try:
        if args.action:
            if args.action != "status":
                set_paused(args.action == "pause")
            print(why_paused() or "The hook is on, wherever it is installed.")
            return 0
        with redirect_stdout(sys.stderr):
            reply = _answer()
    except UsageError as error:
        reply = _step_aside(str(error))
    except (Exception, KeyboardInterrupt) as error:
        reply = _step_aside(f"The hook failed: {type(error).__name__}: {error}")
    _send(reply)
    return 0


def _answer() -> Json:
    began = time.monotonic()
    if os.environ.get(MEMBER_MARKER):
        return {}
    event = _read_event()
    fired = (event.get("hook_event_name"), event.get("tool_name"))
    host = next((each for each in HOSTS.values() if fired == (each.event, each.tool)), None)
    if host is None:
        raise UsageError("This event holds no plan: `council install --hook` sets the hook up for the right one.")
    proposal = host.proposal(event)
    if proposal is None and host.tool is None:
        return {}
    if paused := why_paused():
        raise UsageError(paused)
    if proposal is None or not proposal.plan.strip():
        raise UsageError("The agent wrote no plan to review.")

    from plan_council.ui.hosts.rounds import claim

    with claim(f"{host.name} {proposal.thread}") as thread:
        if thread is None:
            return {"systemMessage": "Council: another copy of the hook is reviewing this plan. One is enough."}
        from plan_council.ui.hosts.review import review

        return review(host, event, proposal, thread, began)


def _read_event() -> Json:
    if sys.stdin is None or sys.stdin.isatty():
        raise UsageError("This command is for a coding agent to run: `council install --hook` sets that up.")
    data = sys.stdin.buffer.read(_MAX_EVENT_MB * 10**6 + 1)
    if len(data) > _MAX_EVENT_MB * 10**6:
        raise UsageError(f"The event is over the limit of {_MAX_EVENT_MB} MB: split the plan.")
    try:
        event = json.loads(data)
    except ValueError:
        event = None
    if not isinstance(event, dict):
        raise UsageError("The input on stdin is not a hook's JSON event: pass a plan with `council --file`.")
    return event


def _bad_arguments(message: str) -> NoReturn:
    _send(_step_aside(f"The hook's arguments are wrong ({message}): see `council hook --help`."))
    sys.exit(0)


def _step_aside(why: str) -> Json:
    return {"systemMessage": f"Council: no review ran. {clip(one_line(why), 1_000)}"}


def _send(reply: Json) -> None:
    if reply:
        print(reply["systemMessage"] if sys.stdout.isatty() else json.dumps(reply), flush=True)
