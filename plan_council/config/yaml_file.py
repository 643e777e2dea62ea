"""Reads a YAML file into a model. Every error names the line."""

import re
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from plan_council.core.errors import UsageError, suggest
from plan_council.core.text import one_line, read_text

MAX_BYTES = 1_000_000

M = TypeVar("M", bound=BaseModel)
_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def read_yaml(path: Path, model: type[M]) -> M:
    text = read_text(path, MAX_BYTES).replace("\N{NO-BREAK SPACE}", " ")  # As pasted from a web page.
    root = None
    try:
        root = _compose(text)
        return model.model_validate((root and _plain(root, {})) or {})
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        raise UsageError(f"{path} line {mark.line + 1 if mark else 1}: {error.problem}; mend the YAML there.") from None
    except (yaml.YAMLError, RecursionError) as error:
        raise UsageError(f"{path} is not valid YAML ({one_line(str(error))}): mend it.") from None
    except ValidationError as error:
        # A misspelt key also causes a missing one, and is the better thing to report.
        first = min(error.errors(), key=lambda each: each["type"] == "missing")
        raise UsageError(f"{path} line {_line(root, first['loc'])}: {_problem(first, model)}") from None


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> yaml.ScalarNode:
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)


def dump_yaml(data: Any) -> str:
    """For people to edit: in the given order, with prompts as blocks."""
    return yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=120)


def _compose(text: str) -> yaml.Node | None:
    """YAML forbids tabs as indentation, and editors write them anyway. The width is the one that parses."""
    errors = []
    for width in (None, 2, 4, 8):
        try:
            node: yaml.Node | None = yaml.compose(_untab(text, width) if width else text, _Loader)
            return node
        except yaml.MarkedYAMLError as error:
            errors.append(error)
    raise errors[1]


def _untab(text: str, width: int) -> str:
    return re.sub(r"(?m)^[ \t-]+", lambda indent: indent[0].expandtabs(width), text)


def _plain(node: yaml.Node, seen: dict[int, Any]) -> Any:
    """Scalars stay text for the model to convert, so that `off` is not False and `1.10` is not 1.1."""
    if isinstance(node, yaml.ScalarNode):
        return None if node.tag.endswith(":null") else node.value
    if id(node) not in seen:
        if isinstance(node, yaml.MappingNode):
            _refuse_duplicates(node)
            yaml.constructor.SafeConstructor().flatten_mapping(node)
            pairs = ((str(key.value), _plain(value, seen)) for key, value in node.value)
            seen[id(node)] = {key: value for key, value in pairs if value is not None}
        else:
            seen[id(node)] = [_plain(item, seen) for item in node.value]
    return seen[id(node)]


def _refuse_duplicates(mapping: yaml.MappingNode) -> None:
    names = set()
    for key, _ in mapping.value:
        if (name := str(key.value)) in names:
            raise yaml.MarkedYAMLError(problem=f'"{name}" is given twice', problem_mark=key.start_mark)
        names.add(name)


def _line(node: yaml.Node | None, location: tuple[int | str, ...]) -> int:
    line = 0
    for step in location:
        if isinstance(node, yaml.SequenceNode) and isinstance(step, int):
            node = node.value[step]
            line = node.start_mark.line if node else line
        elif isinstance(node, yaml.MappingNode):
            for key, value in node.value:
                if key.value == step:
                    node, line = value, key.start_mark.line
    return line + 1


def _problem(error: ErrorDetails, model: type[BaseModel]) -> str:
    names = [step for step in error["loc"] if isinstance(step, str) and re.fullmatch(r"[^\[\]]+", step)]
    name = one_line(names[-1]) if names else "the file"
    if error["type"] == "value_error":
        return str(error["ctx"]["error"])
    if error["type"] == "extra_forbidden":
        return f'unknown key "{name}"; {suggest(name, _keys_beside(error["loc"], model))}'
    if error["type"] == "missing":
        return f'"{name}" is missing; add it.'
    expected = "should be a mapping of keys to values" if error["type"] == "model_type" else error["msg"]
    return f"{name} {expected.removeprefix('Input ')}; change it."


def _keys_beside(location: tuple[int | str, ...], model: type[BaseModel]) -> list[str]:
    root = model.model_json_schema()

    def resolve(node: dict[str, Any]) -> dict[str, Any]:
        node = node.get("anyOf", [node])[0]
        return dict(root["$defs"][node["$ref"].rpartition("/")[2]]) if "$ref" in node else node

    node = resolve(root)
    for step in location[:-1]:
        node = resolve(node.get("properties", {}).get(step) or node.get("items") or node["additionalProperties"])
    return list(node["properties"])
