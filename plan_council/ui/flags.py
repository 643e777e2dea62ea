"""The command's flags, from the one table of options."""

import argparse
from collections.abc import Iterable
from dataclasses import fields
from typing import Any, Literal, NoReturn, get_args, get_origin

from plan_council.core.errors import UsageError, suggest
from plan_council.core.options import FLAGS, REPEATABLE, Options, long_flag


class Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**{"allow_abbrev": False, **settings})

    def error(self, message: str) -> NoReturn:
        unknown = message.removeprefix("unrecognized arguments: ").split()[0].partition("=")[0]
        if unknown.startswith("--"):
            valid = [flag for action in self._actions for flag in action.option_strings]
            raise UsageError(f"Unknown option {unknown}: {suggest(unknown, valid)}")
        raise UsageError(f"{message[0].upper()}{message[1:]}: see `{self.prog} --help`.")


def add_options(parser: argparse.ArgumentParser, names: Iterable[str] = FLAGS) -> None:
    """A flag that is not given leaves no attribute, so that it overrides no default in the config."""
    types = {each.name: each.type for each in fields(Options)}
    groups = {title: parser.add_argument_group(title) for title in dict.fromkeys(FLAGS[name].group for name in names)}
    for name in names:
        flag, kinds = FLAGS[name], (types[name], *get_args(types[name]))
        choices = [choice for kind in kinds if get_origin(kind) is Literal for choice in get_args(kind)]
        default = getattr(Options, name)
        text = f"{flag.help}: {', '.join(choices)}" if choices else flag.help
        settings: dict[str, Any] = {"action": "store_true"}
        if bool not in kinds:
            settings = {
                "action": "append" if name in REPEATABLE else "store",
                "type": next((kind for kind in (int, float) if kind in kinds), str),
                "choices": choices or None,
                "metavar": flag.metavar,
            }
        elif not name.startswith("no_"):
            parser.add_argument(
                long_flag(f"no_{name}"),
                dest=name,
                action="store_false",
                default=argparse.SUPPRESS,
                help=argparse.SUPPRESS,
            )
        spellings = [spelling for spelling in (flag.short, long_flag(name)) if spelling]
        help = f"{text} (default: {default})" if default else text
        groups[flag.group].add_argument(*spellings, default=argparse.SUPPRESS, help=help, **settings)


def given_options(args: argparse.Namespace) -> dict[str, Any]:
    return {name: value for name, value in vars(args).items() if name in FLAGS}
