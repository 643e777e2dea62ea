"""A case is a folder with plan.md and case.yaml: a plan whose flaws are known."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from pydantic import Field, model_validator

from plan_council.api.request import MAX_PLAN_BYTES
from plan_council.config.personas import Section
from plan_council.config.yaml_file import read_yaml
from plan_council.core.errors import UsageError
from plan_council.core.text import read_text

CASE_FORMAT = 1
LABELS_FILE = "case.yaml"
PLAN_FILE = "plan.md"


class Flaw(Section):
    id: str = Field(min_length=1)
    flaw: str = Field(min_length=1)
    line: int | None = Field(default=None, ge=1)
    kind: str | None = None
    needs_code: bool | None = None


class Labels(Section):
    format: int
    request: str = ""
    repository: str | None = None
    """Relative to the case."""
    flaws: list[Flaw]
    labels_complete: bool = True

    @model_validator(mode="after")
    def _is_usable(self) -> Self:
        if self.format != CASE_FORMAT:
            raise ValueError(f"format is {self.format}, and this version reads {CASE_FORMAT}; upgrade, or change it.")
        if len({flaw.id for flaw in self.flaws}) < len(self.flaws):
            raise ValueError("two flaws have the same id; rename one.")
        return self


@dataclass(frozen=True)
class Case:
    name: str
    plan: str
    request: str
    repository: Path | None
    flaws: list[Flaw]
    labels_complete: bool

    @property
    def sound(self) -> bool:
        return self.labels_complete and not self.flaws


def load_cases(folder: Path) -> list[Case]:
    """Every case at or under a folder, by name."""
    folder = folder.expanduser().resolve()
    files = sorted(folder.rglob(LABELS_FILE))
    if not files:
        raise UsageError(f"{folder} holds no {LABELS_FILE}: name a folder of cases, or run `council feedback export`.")
    cases = [_load(file, folder) for file in files]
    for repository in {case.repository for case in cases if case.repository}:
        if labels := next(repository.rglob(LABELS_FILE), None):
            raise UsageError(f"Members could read the answers in {labels}: move it out of the repository {repository}.")
    return cases


def _load(file: Path, top: Path) -> Case:
    labels, folder = read_yaml(file, Labels), file.parent
    plan = read_text(folder / PLAN_FILE, MAX_PLAN_BYTES)
    if not plan.strip():
        raise UsageError(f"The plan in {folder / PLAN_FILE} is empty: write it first.")
    repository = (folder / labels.repository).resolve() if labels.repository else None
    if repository and not repository.is_dir():
        raise UsageError(f"{file} names the repository {repository}, which is not a folder: mend the path.")
    name = folder.name if folder == top else folder.relative_to(top).as_posix()
    return Case(name, plan, labels.request, repository, labels.flaws, labels.labels_complete)
