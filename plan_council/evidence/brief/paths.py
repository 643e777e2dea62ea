"""Finds the plan's paths in the repository, and says what is there instead of those that are not."""

import posixpath
import re
from collections import Counter
from dataclasses import dataclass, field

from plan_council.core.text import counted, lines_of
from plan_council.evidence.brief.mentions import Mention
from plan_council.evidence.brief.model import Fact, Weight, some
from plan_council.evidence.repository import Repository, parent

MAX_PATHS = 300
_COMMON_EXTENSIONS = "py js jsx ts tsx go rs java kt rb php cs c h cpp swift sql sh md json yaml yml toml html css vue"
_NUMBERED = re.compile(r"([A-Za-z]{0,4}-?)(\d+(?:\.\d+)*)[_-]+(?=\D)([^.]+)")


@dataclass
class Paths:
    present: dict[str, Mention] = field(default_factory=dict)
    """Files and folders, by their path in the repository."""
    absent: dict[str, Mention] = field(default_factory=dict)
    related: list[str] = field(default_factory=list)
    """Files that the plan does not name and that a fact points at."""
    facts: list[Fact] = field(default_factory=list)
    unchecked: int = 0
    mostly_missing: bool = False


def check_paths(mentions: list[Mention], repository: Repository, bases: list[str], plan_path: str | None) -> Paths:
    """`bases` are the folders that a path may start from, in order."""
    paths = _resolve(mentions, repository, bases)
    paths.present.pop(plan_path or "", None)
    for path, mention in paths.present.items():
        paths.facts += _present(path, mention, repository)
    new: dict[str, list[str]] = {}
    for path, mention in paths.absent.items():
        if facts := _absent(path, mention, repository, paths):
            paths.facts += facts
        elif "/" in path or "create" in mention.signs:
            new.setdefault(_nearest_folder(path, repository), []).append(path)
    paths.facts += [_beside(folder, new_paths, repository) for folder, new_paths in new.items()]
    paths.mostly_missing = _mostly_missing(paths, repository)
    return paths


def _resolve(mentions: list[Mention], repository: Repository, bases: list[str]) -> Paths:
    paths = Paths()
    extensions = {*_COMMON_EXTENSIONS.split(), *(path.rpartition(".")[2] for path in repository.files)}
    unplaced: dict[str, str] = {}
    # Whole paths go first, so that a bare name can be taken for the path that the plan gave in full.
    for mention in sorted(mentions, key=lambda mention: "/" not in mention.written.rstrip("/")):
        path = repository.relative(mention.written)
        if not path or re.search(r"[*{<]|\$[A-Z]|\.\.\.", path):
            continue
        if len(paths.present) + len(paths.absent) + len(paths.facts) >= MAX_PATHS:
            paths.unchecked += 1
            continue
        found = _candidates(path, mention, repository, bases, paths)
        if len(found) == 1 and found[0] in paths.absent:
            paths.absent[found[0]].add(mention)
        elif len(found) == 1 and ("example" not in mention.signs or "/" in path or found[0] in paths.present):
            _record(paths.present, found[0], mention)
        elif "example" in mention.signs:
            continue
        elif found:
            unplaced[path] = f"{path} could be {some(found, 3)}"
        elif repository.withheld(path):
            unplaced[path] = f"{path} exists, and is not read (ignored or secret)"
        elif _is_claim(path, mention, extensions):
            _record(paths.absent, _anchor(path, mention, repository, bases), mention)
    paths.facts += [Fact(Weight.ASIDE, text) for text in unplaced.values()]
    return paths


def _record(known: dict[str, Mention], path: str, mention: Mention) -> None:
    if known.setdefault(path, mention) is not mention:
        known[path].add(mention)


def _candidates(path: str, mention: Mention, repository: Repository, bases: list[str], paths: Paths) -> list[str]:
    named = [known for known in (*paths.present, *paths.absent) if known.endswith("/" + path)]
    if "/" not in path and len(named) == 1 and not repository.exact(path):
        return named
    for base in bases:
        if exact := repository.exact(base + path):
            return [exact]
    if named or "create" in mention.signs:
        return named
    if "/" not in path and mention.written.endswith("/"):
        return []
    return repository.find(path)


def _is_claim(path: str, mention: Mention, extensions: set[str]) -> bool:
    """Not a package such as net/http, a host, a product such as Node.js, or "and/or"."""
    first, slash, _ = path.partition("/")
    stem, extension = posixpath.splitext(path)
    if slash and re.search(r"\w\.[a-z]{2,4}$", first):
        return False
    if mention.signs & {"create", "diff"}:
        return bool(slash) or extension[1:] in extensions
    if mention.written.endswith("/"):
        return bool(slash)
    return extension[1:] in extensions and (bool(slash) or not stem.istitle() or extension != ".js")


def _anchor(path: str, mention: Mention, repository: Repository, bases: list[str]) -> str:
    """Where a path that is not there would be."""
    path += "/" if mention.written.endswith("/") else ""
    if not (folder := parent(path)):
        return path
    base = max(bases, key=lambda base: len(_nearest_folder(base + path, repository)) - len(base))
    if len(_nearest_folder(base + path, repository)) > len(base):
        return base + path
    found = repository.find(folder)
    return found[0] + path[len(folder) :] if len(found) == 1 and found[0].endswith("/") else path


def _nearest_folder(path: str, repository: Repository) -> str:
    while (path := parent(path)) not in repository.folders:
        pass
    return path


def _present(path: str, mention: Mention, repository: Repository) -> list[Fact]:
    if path.endswith("/"):
        return [Fact(Weight.ASIDE, f"{path} holds {some(repository.folders[path], 10)}")]
    text = repository.text(path)
    length = len(lines_of(text)) if text else 0
    size = "not read" if text is None else counted(length, "line")
    where = f"Plan line {mention.line}:"
    if "create" in mention.signs:
        return [Fact(Weight.ALREADY_THERE, f"{where} {path} is to be created, and already exists ({size}).")]
    past = [start for start, _ in mention.spans if start > length + 1]
    if past and text and "diff" not in mention.signs:
        return [Fact(Weight.PAST_THE_END, f"{where} {path} is cited at line {past[0]}, and has {size}.")]
    return [Fact(Weight.ASIDE if "example" in mention.signs else Weight.FOUND, f"{path} ({size})")]


def _absent(path: str, mention: Mention, repository: Repository, paths: Paths) -> list[Fact]:
    where = f"Plan line {mention.line}: {path}"
    is_new = "may create" in mention.signs and ("create" in mention.signs or "change" not in mention.signs)
    is_new |= {"may create", "diff"} <= mention.signs
    if taken := _same_number(path, repository):
        paths.related += taken[:1]
        siblings = repository.folders[parent(taken[0])]
        last = max(filter(_NUMBERED.match, siblings), key=lambda name: _number(name) or ("", ()))
        text = f"{where} has the same number as the existing {some(taken, 2)} (the highest there is {last})."
        return [Fact(Weight.NUMBER_TAKEN, text)]
    if is_new or not repository.fully_listed:
        return []
    similar = [other for other in repository.similar(path, limit=4) if other not in paths.present][:2]
    paths.related += similar[:1]
    nearest = f" Similar: {', '.join(similar)}." if similar else ""
    if "change" in mention.signs:
        return [Fact(Weight.MISSING_FILE, f"{where} is treated as existing, and is not in the repository.{nearest}")]
    if similar and "/" in path:
        return [Fact(Weight.LIKE_A_FILE, f"{where} is not in the repository, and is not marked as new.{nearest}")]
    return []


def _number(name: str) -> tuple[str, tuple[int, ...]] | None:
    match = _NUMBERED.match(name)
    return (match[1], tuple(int(part) for part in match[2].split("."))) if match else None


def _same_number(path: str, repository: Repository) -> list[str]:
    folder = _nearest_folder(path, repository)
    name = path[len(folder) :].partition("/")[0]
    if not (ours := _NUMBERED.match(name)) or len(ours[2]) == 8:  # Many files share a date.
        return []
    # The up and down halves of a migration share a title, and count as one.
    titles = {(_number(other), match[3]) for other in repository.folders[folder] if (match := _NUMBERED.match(other))}
    uses = Counter(number for number, _ in titles)
    if (_number(name), ours[3]) in titles or len(uses) < len(titles) * 0.7:
        return []
    return [folder + other for other in repository.folders[folder] if _number(other) == _number(name)]


def _beside(folder: str, new_paths: list[str], repository: Repository) -> Fact:
    """Names that sort next to a new file's are the likeliest to overlap with it."""
    names = [path[len(folder) :] for path in new_paths]
    siblings = repository.folders[folder]
    ordered = sorted([*siblings, *names])
    places = [ordered.index(name) for name in names[:8]]
    near = sorted(range(len(ordered)), key=lambda index: min(abs(index - place) for place in places))[:40]
    shown = sorted([ordered[index] for index in near if ordered[index] not in names][:12])
    beside = some(shown, 12, total=len(siblings)) or "nothing"
    return Fact(Weight.NOT_YET, f"Not there yet, in {folder or './'}: {some(names, 8)}. Already there: {beside}")


def _mostly_missing(paths: Paths, repository: Repository) -> bool:
    """A name such as README.md is in every repository, and a new file beside old ones is no sign either way."""
    found = sum("/" in path.rstrip("/") and "/" in mention.written for path, mention in paths.present.items())
    absent = {path: mention.signs for path, mention in paths.absent.items() if "/" in path}
    lost = sum(
        "create" not in signs
        and ("change" in signs or ("may create" not in signs and parent(path) not in repository.folders))
        for path, signs in absent.items()
    )
    expected = any(signs & {"change", "may change"} and "create" not in signs for signs in absent.values())
    return repository.fully_listed and expected and lost >= 2 and lost > 2 * found and 2 * lost >= len(absent)
