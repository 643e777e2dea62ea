import json
from pathlib import Path

import pytest

from plan_council.core.errors import MemberError
from tests.support.agent_calls import SCHEMA, ask, member
from tests.support.agent_fakes import CLAUDE_RESULT, Fake, prints

PROVIDERS = {
    "claude": "claude-code",
    "codex": "codex",
    "gemini": "gemini-cli",
    "opencode": "opencode",
    "mine": {"command": ["mine", "--answer"]},
}
each_program = pytest.mark.parametrize("name", PROVIDERS)


@each_program
def test_a_long_conversation_goes_on_stdin_in_a_scratch_folder(name):
    fake = Fake(name)
    plan = "/cost\n" + "Migrate the 数据 table.\n" * 5600

    answer = ask(PROVIDERS[name], plan, "My first reply.", "Try again.", schema=SCHEMA)

    run = fake.run
    assert answer.text == "Fine."
    assert len(plan.encode()) > 140_000
    assert run["stdin"].index(plan) < run["stdin"].index("My first reply.") < run["stdin"].index("Try again.")
    assert not run["stdin"].startswith("/")
    assert len(" ".join(run["arguments"])) < 2000
    assert "You are The Critic." in run["files"].get("system.md", run["stdin"])
    assert "additionalProperties" in json.dumps([run["arguments"], run["files"], run["stdin"]])
    assert run["environment"]["PWD"] == run["folder"]
    assert not Path(run["folder"]).exists()


@pytest.mark.parametrize("name", ["claude", "codex", "gemini", "opencode"])
def test_usage_includes_cached_and_reasoning_tokens(name):
    Fake(name)
    answer = ask(PROVIDERS[name])
    assert (answer.input_tokens, answer.cached_tokens, answer.output_tokens, answer.cost_usd) == (100, 10, 20, None)


def test_claude_in_verbose_mode_prints_an_array():
    result = CLAUDE_RESULT | {"structured_output": {"quote": "数据"}, "stop_reason": "max_tokens"}
    Fake("claude", prints("A warning", [{"type": "system"}, result]))
    answer = ask("claude-code", schema=SCHEMA)
    assert (answer.text, answer.model, answer.cut_off) == ('{"quote": "数据"}', "claude-sonnet", True)


def claude_error(**fields):
    return prints({"type": "result", "subtype": "success", "is_error": True, **fields}, code=1)


def codex_error(message):
    return prints({"type": "turn.failed", "error": {"message": message}}, code=1)


GEMINI_ERROR = "Error: x\n    at y\n" + json.dumps({"error": {"message": "Boom", "code": 500}}, indent=2)
OPENCODE_ERROR = {"type": "error", "error": {"name": "APIError", "data": {"message": "No", "statusCode": 401}}}


@pytest.mark.parametrize(
    ("name", "answer", "expected"),
    [
        ("claude", claude_error(result="Not logged in · Please run /login"), "Not logged in.*claude auth login"),
        ("claude", claude_error(result="You've hit your limit · resets 3pm", api_error_status=429), "3pm.*to reset"),
        ("claude", claude_error(result="Limiting (not your usage limit)", api_error_status=429), "429.*wait a little"),
        ("claude", claude_error(errors=["Reached the turn cap"]), "Reached the turn cap"),
        ("claude", prints(stderr="error: unknown option '--restricted'", code=1), "--restricted.*update it"),
        ("claude", prints(CLAUDE_RESULT | {"result": " "}), "the answer was empty"),
        ("codex", codex_error("You’ve hit your usage limit."), "usage limit.*to reset"),
        ("codex", codex_error("unexpected status 401 Unauthorized"), "401.*codex login"),
        ("codex", prints(stderr="error: unexpected argument '--ephemeral'\n\na\nb\nc", code=2), "ephemeral.*update it"),
        ("codex", prints({"type": "turn.failed"}, code=1), "unreadable output.*update it"),
        ("gemini", prints(stderr=GEMINI_ERROR, code=244), "HTTP 500: Boom.*try again later"),
        ("gemini", prints("Not an envelope"), "Not an envelope"),
        ("opencode", prints(OPENCODE_ERROR, code=1), "HTTP 401: No.*opencode auth login"),
        (
            "mine",
            prints("Half an answer", stderr="\x1b[31mNo API key\x07", code=3),
            r"status 3: No API key \(.*api_key",
        ),
        ("mine", prints(""), "the answer was empty"),
    ],
)
def test_a_failure_gives_the_cause_and_the_fix(name, answer, expected):
    Fake(name, answer)
    with pytest.raises(MemberError, match=expected):
        ask(PROVIDERS[name])


def test_an_error_does_not_repeat_the_key():
    Fake("codex", codex_error("401: made-up-secret is wrong"))
    with pytest.raises(MemberError, match=r"401: \$CODEX_API_KEY is wrong \(check its api_key"):
        ask({"name": "codex", "api_key": "made-up-secret"})


@each_program
def test_a_missing_program_fails_at_the_call(name):
    assert not member(PROVIDERS[name]).subscription
    with pytest.raises(MemberError, match=r"npm install -g|put it on PATH"):
        ask(PROVIDERS[name])


def test_a_base_url_is_refused_and_not_ignored():
    fake = Fake("claude")
    with pytest.raises(MemberError, match="takes no base_url"):
        ask({"name": "claude-code", "base_url": "http://127.0.0.1:9"})
    assert fake.run is None


@pytest.mark.parametrize(("name", "copied"), [("codex", '"$\\u2060HOME @a"'), ("gemini", '"$HOME \\@a"')])
def test_escapes_are_undone_however_the_model_copies_them(name, copied):
    item = {"type": "item.completed", "item": {"type": "agent_message", "text": copied}}
    fake = Fake(name, prints(item, {"type": "turn.completed", "response": copied}))
    assert json.loads(ask(PROVIDERS[name], "$HOME @a", schema=SCHEMA).text) == "$HOME @a"
    assert "$HOME @a" not in fake.run["stdin"]
