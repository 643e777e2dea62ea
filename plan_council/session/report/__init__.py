"""Reports. The module named after a protocol has its RESULT type, its `outline`, and any further `files`."""

import json
import re
from importlib import import_module
from types import ModuleType
from typing import Any

from plan_council.core.results.base import Result
from plan_council.session.report import markdown
from plan_council.session.report.blocks import Section
from plan_council.session.report.common import closing


def load_result(stored: dict[str, Any]) -> Result:
    result: Result = _module(stored["protocol"]).RESULT.model_validate(stored)
    return result


def outline(result: Result) -> list[Section]:
    return [*_module(result.protocol).outline(result), *closing(result)]


def as_markdown(result: Result) -> str:
    return markdown.full(outline(result))


def as_compact_markdown(result: Result) -> str:
    footer = f"Full report: {result.report}" if result.report else "The full report could not be saved."
    return markdown.compact(outline(result), footer)


def as_json(result: Result) -> str:
    """Control characters are escaped, and the rest of Unicode is left readable."""
    text = json.dumps(result.model_dump(mode="json"), indent=2, ensure_ascii=False)
    return re.sub("[\x7f-\x9f]", lambda control: f"\\u{ord(control[0]):04x}", text) + "\n"


def further_files(result: Result) -> dict[str, str]:
    module = _module(result.protocol)
    return module.files(result) if hasattr(module, "files") else {}


def _module(protocol: str) -> ModuleType:
    return import_module(f"{__name__}.{protocol}")
