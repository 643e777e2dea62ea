"""Where the bundled files and the user's own files are."""

import os
from pathlib import Path

from plan_council.core.errors import UsageError

_PACKAGE = Path(__file__).resolve().parent.parent


def checkout() -> Path | None:
    """The clone that this code runs from, or None when it is installed from a wheel."""
    return None if (_PACKAGE / "_bundled").is_dir() else _PACKAGE.parent


def bundled() -> Path:
    """The folder that holds personas.yaml, prompts/ and skill/."""
    return checkout() or _PACKAGE / "_bundled"


def config_home() -> Path:
    from platformdirs import user_config_path

    return _council_home() or user_config_path("plan-council", appauthor=False)


def data_home() -> Path:
    from platformdirs import user_data_path

    return _council_home() or user_data_path("plan-council", appauthor=False)


def _council_home() -> Path | None:
    home = os.environ.get("COUNCIL_HOME")
    try:
        return Path(home).expanduser().absolute() if home else None
    except RuntimeError:
        raise UsageError(f"COUNCIL_HOME is {home}, in the home of no known user: give a full path.") from None
