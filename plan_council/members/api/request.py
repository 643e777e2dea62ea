"""The body of a request, and what to change in it when a parameter is refused."""

import re
from dataclasses import dataclass
from typing import Any

from plan_council.core.calls import Call
from plan_council.core.seats import Provider
from plan_council.members.api.faults import Fault
from plan_council.members.api.quirks import EFFORTS, Quirks

_LEAST_ROOM = 1024
_OTHER_LIMIT_FIELD = {"max_tokens": "max_completion_tokens", "max_completion_tokens": "max_tokens"}
_LIMIT = r"max[_ ]?(completion|output|new)?[_ ]?tokens"
_JSON_MODE = r"response[_ ]?(format|schema|mime)|json[_ ](schema|object|mode)|text\.format|structured output|grammar"


@dataclass(frozen=True)
class Step:
    """A new value for one of the quirks."""

    setting: str
    value: object
    notice: str


def body_of(call: Call, provider: Provider, quirks: Quirks) -> dict[str, Any]:
    messages = [{"role": message.role, "content": message.content} for message in call.messages]
    if quirks.cuts_prompts:
        # Ollama drops whole turns that overflow, the plan first. Cutting a single turn shows in its token count.
        messages[1:] = [{"role": "user", "content": "\n\n".join(message.content for message in call.messages[1:])}]
    body: dict[str, Any] = {"model": provider.model, quirks.limit_field: _limit(call, quirks)}
    body |= {"input": messages, "store": False} if provider.api == "responses" else {"messages": messages}
    if call.temperature is not None and quirks.temperature:
        body["temperature"] = call.temperature
    return body | _json_fields(call, provider, quirks) | _reasoning_fields(call, quirks)


def step_down(fault: Fault, call: Call, quirks: Quirks) -> Step | None:
    """The change that may get past this fault, if one is left."""
    if fault.status not in (400, 422, 500, 501) or fault.filtered or fault.unauthorized or fault.out_of_credit:
        return None
    if step := _lower_limit(fault, call, quirks):
        return step
    if fault.too_long or fault.unknown_model:
        return None
    if call.temperature is not None and quirks.temperature and fault.mentions("temperature"):
        return Step("temperature", False, "refused temperature, so it is left out")
    if fault.mentions(_JSON_MODE):
        return _plainer_json(call, quirks)
    if fault.status >= 500:
        return None
    if _effort(call, quirks) and fault.mentions("reasoning|effort|think"):
        return _other_effort(fault, call, quirks)
    if fault.mentions(quirks.limit_field) and (other := _OTHER_LIMIT_FIELD.get(quirks.limit_field)):
        return Step("limit_field", other, f"refused {quirks.limit_field}, so {other} is sent")
    # Servers often refuse a schema without saying so.
    return _plainer_json(call, quirks)


def _limit(call: Call, quirks: Quirks) -> int:
    return min(call.max_tokens, quirks.highest_limit or call.max_tokens)


def _effort(call: Call, quirks: Quirks) -> str | None:
    """The highest level on offer that is not above the one asked for. Asking for some never turns reasoning off."""
    if call.reasoning is None:
        return None
    wanted = "none" if call.reasoning == "off" else call.reasoning
    offered = [effort for effort in quirks.efforts if effort != "none" or wanted == "none"]
    within = [effort for effort in offered if EFFORTS.index(effort) <= EFFORTS.index(wanted)]
    return within[-1] if within else next(iter(offered), None)


def _reasoning_fields(call: Call, quirks: Quirks) -> dict[str, Any]:
    effort = _effort(call, quirks)
    if effort is None:
        return {}
    if effort == "none" and quirks.reasoning_off:
        return quirks.reasoning_off
    outer, _, inner = quirks.effort_field.partition(".")
    return {outer: {inner: effort} if inner else effort}


def _json_fields(call: Call, provider: Provider, quirks: Quirks) -> dict[str, Any]:
    if call.schema is None or not quirks.json_modes:
        return {}
    mode = quirks.json_modes[0]
    schema = {"name": call.name, "strict": True, "schema": call.schema} if mode == "json_schema" else {}
    if provider.api == "responses":
        return {"text": {"format": {"type": mode, **schema}}}
    return {"response_format": {"type": mode, **({mode: schema} if schema else {})}}


def _plainer_json(call: Call, quirks: Quirks) -> Step | None:
    if call.schema is None or not quirks.json_modes:
        return None
    refused, *left = quirks.json_modes
    instead = f"{left[0]} is sent" if left else "only the prompt asks for JSON"
    return Step("json_modes", left, f"refused response_format {refused}, so {instead}")


def _other_effort(fault: Fault, call: Call, quirks: Quirks) -> Step:
    effort = _effort(call, quirks)
    left = [other for other in quirks.efforts if other != effort]
    if left and fault.mentions(rf"\b{effort}\b|\bvalues?\b|one of"):
        return Step("efforts", left, f'refused the reasoning level "{effort}", so the nearest that it takes is sent')
    return Step("efforts", [], f"refused {quirks.effort_field}, so it is left out")


def _lower_limit(fault: Fault, call: Call, quirks: Quirks) -> Step | None:
    sent = _limit(call, quirks)
    numbers = [int(number) for number in re.findall(r"(?<![\w.-])\d{4,8}(?![\w-])", re.sub(r"\b,\b", "", fault.reason))]
    lower = [number for number in numbers if _LEAST_ROOM <= number < sent]
    if fault.too_long and sent in numbers:  # the prompt and the limit share one window
        limit = sent // 2
    elif fault.mentions(_LIMIT) and not fault.too_long and (lower or fault.mentions("too (large|high|big)|exceed")):
        limit = max(lower, default=sent // 2)
    else:
        return None
    if limit < _LEAST_ROOM:
        return None
    return Step("highest_limit", limit, f"refused a higher token limit, so replies are held to {limit:,} tokens")
