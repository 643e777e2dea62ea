"""`council init`: finds what is installed, lets a person pick, and writes their personas.yaml."""

import argparse
import os
import shlex
from typing import Any

from plan_council.core.errors import UsageError
from plan_council.ui.questions import ask, pick


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-m", "--model", action="append", metavar="SPEC", help="use this PROVIDER[:MODEL] without asking; repeatable"
    )
    parser.add_argument(
        "--force", action="store_true", help="replace your personas.yaml, keeping a copy of the old one"
    )


def main(args: argparse.Namespace) -> int:
    from plan_council.config.paths import config_home
    from plan_council.config.starter import write_starter

    path = config_home() / "personas.yaml"
    if path.exists() and not args.force:
        raise UsageError(f"{path} exists: edit it, or pass --force to replace it and keep a copy.")
    backup = write_starter(path, args.model or _choose_providers())
    print(f"Wrote {path}{f', and kept the old one as {backup}' if backup else ''}. `council doctor` tries it.")
    return 0


def _choose_providers() -> list[str | dict[str, Any]]:
    from plan_council.members.discovery import survey

    ready = [each for each in survey() if each.ready]
    labels = [*(f"{each.provider.label} ({each.state})" for each in ready), "another provider or model", "a command"]
    default = next((place for place, each in enumerate(ready) if each.certain), len(ready))
    chosen: list[str | dict[str, Any]] = []
    for place in pick("Which should the members use? With several, they take them in turn", labels, [default]):
        if place < len(ready):
            chosen.append(ready[place].provider.label)
        elif place == len(ready):
            chosen.append(_required("PROVIDER[:MODEL], such as openai or ollama:qwen3"))
        else:
            chosen.append(
                {"command": _words(_required("A command that reads a prompt on stdin and prints its answer"))}
            )
    return chosen


def _required(question: str) -> str:
    if answer := ask(question):
        return answer
    raise UsageError("Nothing was chosen, so nothing was written: run it again, or pass --model.")


def _words(command: str) -> list[str]:
    try:
        return shlex.split(command.replace("\\", "\\\\") if os.name == "nt" else command)
    except ValueError as error:
        raise UsageError(f"That command cannot be read ({error}): run `council init` again.") from error
