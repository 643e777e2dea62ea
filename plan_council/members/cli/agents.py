"""The agent behind a provider."""

from plan_council.core.errors import MemberError
from plan_council.core.seats import Provider
from plan_council.members.cli.agent import Agent
from plan_council.members.cli.claude import ClaudeCode
from plan_council.members.cli.codex import Codex
from plan_council.members.cli.command import Command
from plan_council.members.cli.gemini import GeminiCli
from plan_council.members.cli.opencode import Opencode
from plan_council.members.cli.programs import find_program

AGENTS: dict[str, type[Agent]] = {
    "claude-code": ClaudeCode,
    "codex": Codex,
    "gemini-cli": GeminiCli,
    "opencode": Opencode,
}


def program_of(provider: Provider) -> str | None:
    return find_program(provider.command[0] if provider.command else AGENTS[provider.name].executable)


def open_agent(provider: Provider) -> Agent:
    """Raises MemberError, with the fix, if it is not installed or not logged in."""
    kind = Command if provider.command else AGENTS[provider.name]
    if not (program := program_of(provider)):
        if provider.command:
            raise MemberError(f'"{provider.command[0]}" was not found (put it on PATH, or give its absolute path)')
        raise MemberError(f'not installed (run "npm install -g {kind.package}")')
    if provider.base_url or provider.headers:
        raise MemberError("a program takes no base_url or headers (set the gateway in its own settings)")
    try:
        return kind(provider, program)
    except (AttributeError, TypeError, ValueError, OSError) as error:
        raise MemberError(f"its settings cannot be used: {error} (run it to see what is wrong)") from error
