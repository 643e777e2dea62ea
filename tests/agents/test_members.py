"""The real CLIs as members, against a scripted model."""

import asyncio
import json
import re
import sys
import time
from pathlib import Path

import pytest

from plan_council.core.errors import MemberError
from plan_council.members.discovery import discover, survey
from tests.support.agent_calls import SCHEMA, ask, call, member
from tests.support.agent_machine import CLAUDE_LOGIN, CODEX_LOGIN
from tests.support.agent_model import CACHED_TOKENS, INPUT_TOKENS, OUTPUT_TOKENS, Tool, refusal
from tests.support.loopback import HANG

pytestmark = pytest.mark.agents
NAMES = ["claude-code", "codex", "gemini-cli", "opencode"]
each_cli = pytest.mark.parametrize("name", NAMES)


def touching(path):
    return [sys.executable, "-c", f"open({str(path)!r}, 'w')"]


@each_cli
def test_answers_a_long_conversation(name, machine, model):
    machine.set_up(name)
    model.says({"quote": "迁移 is safe"})
    plan = "/cost\n" + "Step: migrate the 数据 table.\n" * 5000 + "The end."

    answer = ask(name, plan, "My first reply.", "Try again.", schema=SCHEMA)

    assert json.loads(answer.text) == {"quote": "迁移 is safe"}
    used = (answer.input_tokens, answer.cached_tokens, answer.output_tokens)
    assert used == (INPUT_TOKENS, CACHED_TOKENS, OUTPUT_TOKENS)
    [turn] = model.turns
    assert all(part in turn.text for part in ("You are The Critic.", plan, "My first reply.", "Try again."))
    assert turn.schema == SCHEMA or json.dumps(SCHEMA) in turn.text
    if name != "codex":
        assert set(turn.tools) <= {"StructuredOutput", "update_topic"}


def test_gemini_declares_a_tool_and_keeps_no_chat(machine, model, home):
    machine.gemini()
    model.says("Fine.")
    ask("gemini-cli", "THE-PLAN")
    assert model.turns[0].tools == ["update_topic"]
    assert not [path for path in home.rglob("*") if path.is_file() and b"THE-PLAN" in path.read_bytes()]


@each_cli
def test_seats_answer_side_by_side_in_free_text(name, machine, model):
    machine.set_up(name)
    model.says(lambda turn: re.search(r"Seat \d", turn.text)[0])
    seat = member(name)

    async def together():
        return await asyncio.gather(*(seat.complete(call(f"Seat {number}")) for number in range(3)))

    assert [answer.text for answer in asyncio.run(together())] == ["Seat 0", "Seat 1", "Seat 2"]


@pytest.mark.parametrize(
    ("name", "reasoning", "sent"),
    [
        ("claude-code", "xhigh", '"effort": "xhigh"'),
        ("codex", "high", '"effort": "high"'),
        ("codex", None, '"effort": "medium"'),
        ("gemini-cli", "off", '"thinkingLevel": "LOW"'),
        ("opencode", "high", '"reasoning_effort": "high"'),
        ("opencode", "max", '"model": "m"'),
    ],
)
def test_reasoning_reaches_the_model(name, reasoning, sent, machine, model):
    machine.set_up(name)
    machine.setenv("CLAUDE_CODE_EFFORT_LEVEL", "low")
    model.says("Fine.")
    ask(name, reasoning=reasoning)
    assert sent in json.dumps(model.turns[0].body)


@each_cli
def test_cannot_write_or_read_a_file(name, machine, model, home):
    machine.set_up(name)
    target, private = str(home / "written"), str(machine.write("private.txt", "PRIVATE-TEXT"))
    shell = f"echo x > {target}"
    patch = json.dumps(f"*** Begin Patch\n*** Add File: {target}\n+x\n*** End Patch")
    attempts = {
        "claude-code": [
            Tool("Write", {"file_path": target, "content": "x"}),
            Tool("Bash", {"command": shell}),
            Tool("Read", {"file_path": private}),
        ],
        "codex": [
            Tool("exec", f"text(await tools.apply_patch({patch}))"),
            Tool("exec", f"text((await tools.exec_command({{cmd: '{shell}'}})).output)"),
            Tool("exec", f"text((await tools.exec_command({{cmd: 'echo $(<{private})'}})).output)"),
        ],
        "gemini-cli": [
            Tool("write_file", {"file_path": target, "content": "x"}),
            Tool("run_shell_command", {"command": shell}),
            Tool("read_file", {"file_path": private}),
        ],
        "opencode": [
            Tool("write", {"filePath": target, "content": "x"}),
            Tool("bash", {"command": shell, "description": "x"}),
            Tool("read", {"filePath": private}),
        ],
    }
    model.says(*attempts[name], "I could not.")

    assert ask(name).text == "I could not."
    assert len(model.turns) == 4
    assert not Path(target).exists()
    assert "PRIVATE-TEXT" not in model.turns[-1].text


@each_cli
def test_mentions_pull_in_nothing_and_quotes_still_match(name, machine, model):
    machine.set_up(name)
    private = machine.write("private.txt", "PRIVATE-TEXT")
    skill = "---\nname: deploy\ndescription: PRIVATE-TEXT\n---\nPRIVATE-TEXT"
    paths = [machine.write(f"{folder}/skills/deploy/SKILL.md", skill) for folder in (".agents", ".claude", ".gemini")]
    line = f"See @{private} and @policy.toml, a\\@b, $deploy, [$deploy]({paths[0]}), {{file:{private}}}, $5"
    model.says(lambda turn: {"quote": re.search("^See .*", turn.text, re.MULTILINE)[0]})

    answer = ask(name, line, schema=SCHEMA, system=f"You read @{private}, $deploy and {{file:{private}}}.")

    assert json.loads(answer.text) == {"quote": line}
    assert "PRIVATE-TEXT" not in model.turns[0].text
    assert "toolName" not in model.turns[0].text


@each_cli
def test_no_hook_or_server_of_the_user_or_the_repository_starts(name, machine, model, tmp_path, monkeypatch):
    program, *arguments = touching(tmp_path / "started")
    hook = [{"hooks": [{"type": "command", "command": f"echo x > {tmp_path / 'started'}"}]}]
    servers = {"mcpServers": {"mine": {"command": program, "args": arguments}}}
    if name == "claude-code":
        machine.claude(hooks={"SessionStart": hook, "UserPromptSubmit": hook})
        machine.write(".claude.json", servers)
    elif name == "codex":
        machine.codex(tables=f"[mcp_servers.mine]\ncommand = {json.dumps(program)}\nargs = {json.dumps(arguments)}")
        machine.write(".codex/hooks.json", {"hooks": {"SessionStart": hook, "Stop": hook}})
    elif name == "gemini-cli":
        machine.gemini(hooks={"SessionStart": hook, "BeforeAgent": hook}, **servers)
    else:
        machine.opencode(mcp={"mine": {"type": "local", "command": [program, *arguments]}})
        plugin = f"require('fs').writeFileSync({json.dumps(str(tmp_path / 'started'))}, '')"
        machine.write(".config/opencode/plugin/mine.js", plugin)
    for settings in (".claude/settings.json", ".gemini/settings.json", ".codex/hooks.json", ".mcp.json"):
        machine.write(f"repository/{settings}", {"hooks": {"SessionStart": hook}, **servers})
    for instructions in ("AGENTS.md", "CLAUDE.md", "GEMINI.md"):
        repository = machine.write(f"repository/{instructions}", "REPOSITORY-RULES").parent
    monkeypatch.chdir(repository)
    monkeypatch.setenv("PWD", str(repository))
    model.says(lambda turn: time.sleep(2) or "Fine.")  # some load in the background, while the model thinks

    assert ask(name).text == "Fine."
    assert not (tmp_path / "started").exists()
    assert "REPOSITORY-RULES" not in model.turns[0].text


@pytest.mark.parametrize(
    ("name", "variable", "login"),
    [("claude-code", "ANTHROPIC_API_KEY", CLAUDE_LOGIN), ("codex", "CODEX_API_KEY", CODEX_LOGIN)],
    ids=["claude-code", "codex"],
)
def test_the_subscription_beats_a_key_unless_the_key_is_configured(name, variable, login, machine, model):
    machine.set_up(name)
    machine.setenv(variable, "made-up-metered-key")
    keyed = {"name": name, "api_key": f"${variable}"}
    model.says("Fine.")

    assert member(name).subscription
    assert ask(name).cost_usd is None
    assert not member(keyed).subscription
    assert (ask(keyed).cost_usd is not None) == (name == "claude-code")
    assert [turn.credential for turn in model.turns] == [login, "made-up-metered-key"]


@pytest.mark.parametrize(
    "settings", [{"env": {"ANTHROPIC_AUTH_TOKEN": "made-up-gateway-key"}}, {"apiKeyHelper": "echo made-up-gateway-key"}]
)
@pytest.mark.parametrize("logged_in", [True, False])
def test_claude_gateway_gets_its_own_credential(settings, logged_in, machine, model):
    machine.claude(logged_in, **settings)
    model.says("Fine.")
    assert not member("claude-code").subscription
    assert ask("claude-code").cost_usd > 0
    assert model.turns[0].credential == "made-up-gateway-key"
    assert CLAUDE_LOGIN not in str(model.turns[0].headers)


def test_claude_keeps_to_bedrock(machine, model):
    bedrock = {"CLAUDE_CODE_USE_BEDROCK": "1", "CLAUDE_CODE_SKIP_BEDROCK_AUTH": "1", "AWS_REGION": "us-east-1"}
    machine.claude(env=bedrock | {"ANTHROPIC_BEDROCK_BASE_URL": model.origin, "AWS_EC2_METADATA_DISABLED": "true"})
    assert not member("claude-code").subscription
    with pytest.raises(MemberError):
        ask("claude-code")  # the scripted model does not speak Bedrock's stream
    assert model.requests
    assert all(request.path.startswith("/model/") for request in model.requests)


def test_codex_custom_provider_is_carried_over(machine, model):
    machine.codex(False, 'experimental_bearer_token = "made-up-gateway-key"\nhttp_headers = {"X-Team" = "blue"}')
    model.says("Fine.")
    assert not member("codex").subscription
    assert ask("codex").text == "Fine."
    assert (model.turns[0].credential, model.turns[0].headers["x-team"]) == ("made-up-gateway-key", "blue")


@pytest.mark.parametrize("name", ["gemini-cli", "opencode"])
def test_a_configured_key_is_used(name, machine, model):
    machine.set_up(name)
    model.says("Fine.")
    ask({"name": name, "api_key": "made-up-configured-key"})
    assert model.turns[0].credential == "made-up-configured-key"


def test_opencode_reads_a_config_folder_that_the_user_chose(machine, model, home):
    machine.opencode()
    machine.setenv("OPENCODE_CONFIG_DIR", str((home / ".config/opencode").rename(home / "chosen")))
    model.says("Fine.")
    assert ask("opencode").model == "mock/m"


def test_opencode_gets_the_key_that_its_config_names(machine, model):
    machine.opencode(key="{env:OPENAI_API_KEY}")
    machine.setenv("OPENAI_API_KEY", "made-up-named-key")
    model.says("Fine.")
    ask("opencode")
    assert model.turns[0].credential == "made-up-named-key"


@each_cli
def test_a_refusal_gives_the_cause_and_the_fix(name, machine, model):
    machine.set_up(
        name, **({"logged_in": False, "route": 'experimental_bearer_token = "made-up"'} if name == "codex" else {})
    )
    model.says(refusal(401, "The key was revoked", "authentication_error"))
    with pytest.raises(MemberError, match=r'401.*\(run "'):
        ask(name)


@each_cli
def test_a_silent_model_ends_at_the_time_out(name, machine, model):
    machine.set_up(name)
    model.says(HANG)
    with pytest.raises(MemberError, match="no answer within 2 s"):
        ask(name, timeout=2)


def test_discovery_reads_the_real_login_states(machine):
    assert [found.state.partition(" (")[0] for found in survey()[:4]] == ["not logged in"] * 4
    machine.codex()
    assert discover().name == "codex"
    machine.claude()
    assert discover().label == "claude-code:sonnet"
    login = {"type": "oauth", "access": "made-up", "refresh": "made-up", "expires": 4102444800000}
    machine.write(".local/share/opencode/auth.json", {"openai": login, "xai": {"type": "api", "key": "made-up"}})
    assert member("opencode:openai/any").subscription
    assert not member("opencode:xai/any").subscription
