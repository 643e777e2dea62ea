"""The names of a folder's files, without those that it ignores: from git, or from a walk."""

import os
from collections import deque
from pathlib import Path
from typing import TYPE_CHECKING

from plan_council.core.text import decode, lines_of
from plan_council.evidence.git import git
from plan_council.evidence.locate import git_root

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

WALK_LIMIT = 50_000
_NEVER_WALKED = frozenset({".git", ".hg", ".svn", ".venv", "venv", "node_modules", "__pycache__", ".tox", ".cache"})
_IGNORE_FILES = (".git/info/exclude", ".gitignore", ".ignore")
_SUBMODULE = "H 160000 "


def list_files(root: Path) -> tuple[list[str], bool]:
    """Paths from the root, with "/" between their parts, and whether that is all of them."""
    files = _git_files(root)
    return (files, True) if files else _walk(root)


def _git_files(root: Path) -> list[str]:
    output = git(root, "ls-files", "-z", "-t", "--stage", "--cached", "--deleted", "--others", "--exclude-standard")
    files: set[str] = set()
    deleted = set()
    for entry in (output or b"").decode(errors="replace").split("\0")[:-1]:
        path = entry[2:] if entry[0] == "?" else entry.partition("\t")[2]
        if entry[0] == "R":
            deleted.add(path)
        elif entry.startswith(_SUBMODULE):
            if root in (folder := root / path).parents and git_root(folder) == folder:
                files.update(f"{path}/{name}" for name in _git_files(folder))
        elif not path.endswith("/"):  # Another repository that lies inside this one.
            files.add(path)
    return list(files - deleted)


def _walk(root: Path) -> tuple[list[str], bool]:
    """Shallow folders first, so that the limit cuts off only the deepest."""
    files: list[str] = []
    queue: deque[tuple[str, list[tuple[str, GitIgnoreSpec]]]] = deque([("", [])])
    seen = 0
    while queue and seen < WALK_LIMIT:
        folder, rules = queue.popleft()
        try:
            entries = sorted(os.scandir(root / folder), key=lambda entry: entry.name)
            names = {entry.name for entry in entries}
            ignore_files = [root / folder / name for name in _IGNORE_FILES if name.partition("/")[0] in names]
            rules = [(folder, _ignore_rules(ignore_files)), *rules] if ignore_files else rules
        except (OSError, ValueError):  # If we cannot tell what a folder ignores, none of it is read.
            continue
        for entry in entries:
            seen += 1
            is_folder = entry.is_dir(follow_symlinks=False)
            path = folder + entry.name + ("/" if is_folder else "")
            verdicts = (spec.check_file(path.removeprefix(base)).include for base, spec in rules)
            if entry.name in _NEVER_WALKED or next((ignored for ignored in verdicts if ignored is not None), False):
                continue
            if is_folder:
                queue.append((path, rules))
            elif path.isprintable():
                files.append(path)
    return files, not queue


def _ignore_rules(files: list[Path]) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    texts = [decode(file.read_bytes()) or "" for file in files if file.is_file()]
    return GitIgnoreSpec.from_lines(line for text in texts for line in lines_of(text))
