"""The `council` command: finds the subcommand, and turns errors and signals into exit codes."""

import argparse
import atexit
import gc
import io
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module

from plan_council.core.errors import UsageError, suggest
from plan_council.core.text import one_line
from plan_council.ui.flags import Parser, looks_like_path

COMMANDS = {
    "init": "choose members, and write your personas.yaml",
    "agents": "list members, aliases and models, with their key or login state",
    "doctor": "try each member, and say what to fix",
    "install": "put the skill, and on request the plan hook, into a coding agent",
    "hook": "review the plan in a coding agent's hook event, read from stdin",
    "mcp": "serve reviews to an MCP client, over stdio",
    "serve": "open the local dashboard",
    "sessions": "list past runs and their spend, or prune old ones",
    "show": "print a session's report again",
    "resume": "finish an interrupted run, repeating no finished call",
    "dismiss": "record that a finding will not be acted on",
    "verify": "check the work done since a review against its plan",
    "knowledge": "keep documents and feeds for members to search, with --knowledge",
    "feedback": "mark a finding useful or wrong, or record a missed flaw",
    "eval": "measure the council against one reviewer, on cases with known flaws",
    "tune": "improve personas' prompts from cases",
}
"""Each is a module of ui.commands, with `configure(parser)` and `main(args)`."""

_EXAMPLES = """\
examples:
  council --file plan.md --prompt "What you asked the agent for"
  council --no-plan --prompt "Postgres or SQLite for this service?"

A switch that the config turns on is turned off by --no-SWITCH."""


def main(argv: Sequence[str] | None = None) -> int:
    # Libraries load many objects and leave little garbage, so the collector would search them in vain, last at exit.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) == signal.SIG_DFL:
            signal.signal(getattr(signal, name), signal.default_int_handler)
    try:
        return _dispatch(list(sys.argv[1:] if argv is None else argv))
    except UsageError as error:
        message = one_line(str(error))
        print(f"council: {message}", file=sys.stderr)
        return 2
    except ModuleNotFoundError as error:
        advice = "in a clone of plan-council, run pip install . with it, or use the one in .venv after make demo"
        print(f"council: {error.name} is not installed for {sys.executable}: {advice}.", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except Exception:
        import traceback

        traceback.print_exc()
        return 3  # Python's own 1 would read as the verdict `revise`.


def parser_for(command: str) -> Parser:
    """`command` is "run" for the council itself."""
    if command == "run":
        listing = "\n".join(f"  {name:<11}{help}" for name, help in COMMANDS.items())
        parser = Parser(
            prog="council",
            usage="council [-p TEXT] [-f PATH] [options]\n       council COMMAND [--help]",
            description="A council of expert personas reviews a plan against its repository, or answers a question.",
            epilog=f"commands:\n{listing}\n\n{_EXAMPLES}",
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
    else:
        parser = Parser(prog=f"council {command}", description=COMMANDS[command])
    import_module(f"plan_council.ui.commands.{command}").configure(parser)
    return parser


def _dispatch(arguments: list[str]) -> int:
    command = "run"
    if confined := arguments[:1] == ["--confined"]:
        arguments.pop(0)
    if arguments and not arguments[0].startswith("-"):
        command = arguments.pop(0)
        if command not in COMMANDS:
            raise UsageError(f'Unknown command "{command}": {_instead_of(command)}')
    args = parser_for(command).parse_args(arguments)
    if confined:
        from plan_council.ui.hosts.confined import check_confined

        check_confined(command, args)
    code: int = import_module(f"plan_council.ui.commands.{command}").main(args)
    return code


def _instead_of(word: str) -> str:
    if word in ("help", "version"):
        return f"run `council --{word}`."
    if word in ("review", "run"):
        return "a review needs none, so run `council --file PLAN`."
    if looks_like_path(word):
        return "pass a plan with --file."
    return "pass a question with --prompt." if " " in word else suggest(word, COMMANDS)
