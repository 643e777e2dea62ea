"""Checks the input, and freezes it as a request. Whatever is wrong is found here, before any model is called."""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from plan_council.config.personas import Config, load_team
from plan_council.config.providers import known_providers, missing_credential
from plan_council.config.roster import Seating, chosen_bench
from plan_council.config.templates import load_templates
from plan_council.core.errors import MemberError, UsageError
from plan_council.core.options import Options
from plan_council.core.request import Request, Roster
from plan_council.core.seats import VARIABLE, Provider, Seat, expand
from plan_council.core.text import normalise, read_text
from plan_council.evidence.locate import find_repository
from plan_council.evidence.redaction import Redactor
from plan_council.evidence.repository import git
from plan_council.members.cli.environment import MEMBER_MARKER
from plan_council.members.connect import connect
from plan_council.members.discovery import availability, default_ollama_model
from plan_council.session.frozen import stored_request
from plan_council.session.store import session_named

MAX_PLAN_BYTES = 2_000_000


def build_request(options: Options, config: Config, discover: Callable[[], Provider]) -> tuple[Request, Redactor]:
    if os.environ.get(MEMBER_MARKER):
        raise UsageError("A member of a council cannot start another council: answer the question yourself.")
    plan, plan_path = _plan(options)
    _check_usage(options, plan)
    repository = repository_for(options)
    roster = seat_council(options, config, repository, discover)
    check_someone_can_be_called(roster, options)
    redactor = redactor_for(roster)
    commit = repository and git(repository, "rev-parse", "--verify", "--quiet", "HEAD")
    followed = session_named(options.follow) if options.follow else None
    prompt = options.prompt or (stored_request(followed.events()[0]).options.prompt if followed else "")
    stored = replace(
        options,
        prompt=redactor.mask(normalise(prompt).strip()),
        plan=None,
        follow=followed.id if followed else None,
        evidence=[redactor.mask_uncounted(place) for place in options.evidence],
        knowledge=_knowledge(options, config),
        personas=options.personas and str(Path(options.personas).expanduser().absolute()),
        output_dir=options.output_dir and str(_output_folder(options)),
    )
    request = Request(
        protocol=options.protocol,
        options=stored,
        roster=roster,
        templates=load_templates(),
        plan=plan and redactor.mask(plan),
        plan_path=str(plan_path) if plan_path else None,
        repository=str(repository) if repository else None,
        commit=commit.decode().strip() if commit else None,
        cwd=str(Path.cwd()),
    )
    return request, redactor


def repository_for(options: Options) -> Path | None:
    chosen = Path(options.repo) if options.repo else None
    return None if options.no_repo else find_repository(_plan_path(options), Path.cwd(), chosen)


def seat_council(options: Options, config: Config, repository: Path | None, discover: Callable[[], Provider]) -> Roster:
    mask = Redactor().mask
    team = [
        entry.model_copy(update={field: mask(getattr(entry, field)) for field in ("role", "focus", "style")})
        for entry in load_team(repository)
    ]
    return Seating(config, options, team, discover).roster().with_providers(_with_model)


def check_someone_can_be_called(roster: Roster, options: Options) -> None:
    if roster.seats[0].provider.trial and not options.model and why_unusable(roster.seats[0].provider):
        raise UsageError(
            "No model was found: log in to Claude Code or Codex, set an API key such as ANTHROPIC_API_KEY, "
            'or run pip install ".[local]" in a clone of plan-council for a trial model.'
        )
    for seat in roster.everyone():
        if seat.provider.kind == "embedded":
            connect(seat.provider)  # It names a missing extra, and loads nothing yet.
    problems = []
    for seat in roster.seats:
        if (problem := why_unusable(seat.provider)) is None:
            return
        problems.append(f"{seat.provider.label}: {problem}")
    raise UsageError(f"No member can be called ({'; '.join(dict.fromkeys(problems))}): mend that, or pass --model.")


def redactor_for(roster: Roster) -> Redactor:
    """It knows every key that the roster uses, and every vendor's key in the environment."""
    secrets = [os.environ.get(name, "") for known in known_providers().values() for name in known.keys]
    for seat in roster.everyone():
        secrets += _secrets(seat.provider.credentials())
    return Redactor(secrets)


def _secrets(credentials: Iterable[str]) -> list[str]:
    secrets = []
    for written in credentials:
        with suppress(MemberError):
            references = [expand(match[0]) for match in VARIABLE.finditer(written)]
            secrets += references or [written.removeprefix("Bearer ")]
    return secrets


def _knowledge(options: Options, config: Config) -> list[str]:
    """Bases by name, and folders by a path that holds from any working directory."""
    if not options.knowledge:
        return []
    from plan_council.evidence.knowledge.bases import names, require

    # A council is used from any folder, so one that happens to have its base's name must not be sent instead.
    for name in chosen_bench(config, options.council).knowledge:
        if Path(name).name == name:
            require(name)
    return [
        each if each in names() or not Path(each).exists() else str(Path(each).absolute()) for each in options.knowledge
    ]


def _plan_path(options: Options) -> Path | None:
    """None for a pipe, such as /dev/stdin: it names no plan that could be recognised again."""
    if options.file in (None, "-"):
        return None
    path = Path(options.file or "").expanduser()
    return path.resolve() if path.is_file() or not path.exists() else None


def _plan(options: Options) -> tuple[str | None, Path | None]:
    if options.plan is not None:
        if len(options.plan.encode(errors="replace")) > MAX_PLAN_BYTES:
            raise UsageError(f"The plan is over the limit of {MAX_PLAN_BYTES // 10**6} MB: split it.")
        plan = normalise(options.plan)
    elif options.file is not None:
        plan = read_text(Path(options.file).expanduser(), MAX_PLAN_BYTES)
    else:
        return None, None
    if not plan.strip():
        raise UsageError(f"The plan{f' in {options.file}' if options.file else ''} is empty: write it first.")
    return plan, _plan_path(options)


def _check_usage(options: Options, plan: str | None) -> None:
    if plan is None and not options.prompt.strip():
        if options.protocol != "review":
            raise UsageError(f"--protocol {options.protocol} has nothing to work on: pass it with --prompt.")
        raise UsageError(
            "There is nothing to review: pass a plan with --file or on stdin, or a question with --prompt."
        )
    if len(options.prompt) > MAX_PLAN_BYTES:
        raise UsageError(f"The prompt is over the limit of {MAX_PLAN_BYTES // 10**6} MB: shorten it.")
    for name in ("gate", "follow"):
        if getattr(options, name) and (plan is None or options.protocol != "review"):
            raise UsageError(f"--{name} needs the review of a plan: pass one with --file, or drop --{name}.")


def _output_folder(options: Options) -> Path:
    folder = Path(options.output_dir or "").expanduser().absolute()
    nearest = next(parent for parent in (folder, *folder.parents) if parent.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise UsageError(f"--output-dir {options.output_dir} is not a folder that you can write: choose another.")
    return folder


def _with_model(seat: Seat) -> Provider:
    provider = seat.provider
    if provider.model or provider.kind != "api":
        return provider
    if provider.name == "ollama":
        if model := default_ollama_model():
            return replace(provider, model=model)
        raise UsageError("Ollama has no chat model here: pull one, or write ollama:MODEL.")
    raise UsageError(f"{seat.name} has no model at {provider.base_url}: add `model:`, or write PROVIDER:MODEL.")


def why_unusable(provider: Provider) -> str | None:
    if provider.kind == "api":
        return missing_credential(provider)
    found = availability(provider)
    return None if found.ready else found.state
