"""Files that only their owner can read."""

import tempfile
from pathlib import Path


def private_folder(folder: Path) -> Path:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def write_private(file: Path, data: bytes) -> None:
    """Whole or not at all, so that a resume never finds half a file."""
    with tempfile.NamedTemporaryFile(dir=private_folder(file.parent), suffix=".part", delete=False) as draft:
        draft.write(data)
    Path(draft.name).replace(file)
