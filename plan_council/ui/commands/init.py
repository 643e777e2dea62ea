"""`council init`: finds what is installed, lets a person pick, and writes their personas.yaml."""

import argparse
import os
import shlex
import sys
from pathlib import Path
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
    providers = args.model or _choose_providers()
    for provider in providers:
        _check_has_model(provider)
    backup = write_starter(path, providers)
    print(f"Wrote {path}{f', and kept the old one as {backup}' if backup else ''}. `council doctor` tries it.")
    return 0


def _choose_providers() -> list[str | dict[str, Any]]:
    from plan_council.members.discovery import survey

    ready = [each for each in survey() if each.ready]
    labels = [*(f"{each.provider.label} ({each.state})" for each in ready), "another provider or model", "a command"]
    # The embedded model is a download of gigabytes, and once written down it would outrank a later login.
    usual = [place for place, each in enumerate(ready) if each.certain and each.provider.kind != "embedded"]
    if not usual:
        print("No logged-in agent or API key was found. With either, the council needs no config.", file=sys.stderr)
    default = next(iter(usual), len(ready))
    chosen: list[str | dict[str, Any]] = []
    for place in pick("Which should the members use? With several, they take them in turn", labels, [default]):
        if place < len(ready):
            chosen.append(ready[place].provider.label)
        elif place == len(ready):
            chosen.append(_required("PROVIDER[:MODEL], such as openai or ollama:qwen3"))
        else:
            program, *arguments = _words(_required("A command that reads a prompt on stdin and prints its answer"))
            chosen.append({"command": [_from_anywhere(program), *arguments]})
    return chosen


def _from_anywhere(program: str) -> str:
    """A member runs in an empty folder, where a relative path means nothing."""
    return program if Path(program).name == program or program.startswith("~") else str(Path(program).absolute())


def _check_has_model(written: str | dict[str, Any]) -> None:
    """Or every later command would refuse the config."""
    from plan_council.config.providers import resolve_provider
    from plan_council.members.discovery import default_ollama_model

    provider = resolve_provider(written)
    if provider.name == "ollama" and not (provider.model or default_ollama_model()):
        raise UsageError("Ollama has no chat model here, so nothing was written: pull one, or write ollama:MODEL.")


def _required(question: str) -> str:
    if answer := ask(question):
        return answer
    raise UsageError("Nothing was chosen, so nothing was written: run it again, or pass --model.")


def _words(command: str) -> list[str]:
    try:
        return shlex.split(command.replace("\\", "\\\\") if os.name == "nt" else command)
    except ValueError as error:
        raise UsageError(f"That command cannot be read ({error}): run `council init` again.") from error
