"""Small programs that stand in for the agent CLIs, so that no Node is needed."""

import json
import os
import sys
from pathlib import Path

_PROGRAM = """\
import json, os, sys
from pathlib import Path
script = json.loads(Path(__file__ + ".json").read_text())
arguments = sys.argv[1:]
reply = next((reply for word, reply in script["probes"].items() if word in arguments), None)
if reply is None:
    reply = script["answer"]
    files = {path.name: path.read_text() for path in Path().rglob("*") if path.is_file()}
    stdin = sys.stdin.buffer.read().decode()
    run = dict(arguments=arguments, stdin=stdin, environment=dict(os.environ), folder=os.getcwd(), files=files)
    Path(__file__ + ".run").write_text(json.dumps(run))
sys.stdout.write(reply["stdout"])
sys.stderr.write(reply["stderr"])
sys.exit(reply["code"])
"""


def prints(*output, stderr="", code=0):
    lines = [line if isinstance(line, str) else json.dumps(line) for line in output]
    return {"stdout": "\n".join(lines), "stderr": stderr, "code": code}


_TOKENS = {"input": 90, "output": 15, "reasoning": 5, "cache": {"read": 10, "write": 0}}
CLAUDE_RESULT = {
    "type": "result",
    "result": "Fine.",
    "total_cost_usd": 0.25,
    "usage": {
        "input_tokens": 60,
        "cache_creation_input_tokens": 30,
        "cache_read_input_tokens": 10,
        "output_tokens": 20,
    },
    "modelUsage": {"helper": {"outputTokens": 1}, "claude-sonnet": {"outputTokens": 19}},
}
ANSWERS = {
    "claude": prints(CLAUDE_RESULT),
    "codex": prints(
        {"type": "error", "message": "Reconnecting"},
        {"type": "item.completed", "item": {"type": "agent_message", "text": "Let me think."}},
        {"type": "item.completed", "item": {"type": "agent_message", "text": "Fine."}},
        {"type": "turn.completed", "usage": {"input_tokens": 100, "cached_input_tokens": 10, "output_tokens": 20}},
    ),
    "gemini": prints(
        {
            "response": "Fine.",
            "stats": {"models": {"pro": {"tokens": {"prompt": 100, "cached": 10, "candidates": 15, "thoughts": 5}}}},
        }
    ),
    "opencode": prints(
        {"type": "text", "part": {"text": "Fine."}}, {"type": "step_finish", "part": {"tokens": _TOKENS}}
    ),
}
LOGGED_IN = {
    "claude": {"status": prints({"loggedIn": True, "authMethod": "claude.ai"})},
    "codex": {"status": prints(stderr="Logged in using ChatGPT")},
    "opencode": {"debug": prints({}), "list": prints("●  OpenAI \x1b[90moauth")},
}
LOGGED_OUT = {
    "claude": {"status": prints({"loggedIn": False, "authMethod": "none"}, code=1)},
    "codex": {"status": prints(stderr="Not logged in", code=1)},
    "opencode": {"debug": prints({}), "list": prints("└  0 credentials")},
}


def program(name, source, folder=None):
    """A Python script as a program, by default on the test's PATH."""
    path = Path(folder or os.environ["PATH"].split(os.pathsep)[0], name)
    path.write_text(f"#!{sys.executable} -IS\n{source}")
    path.chmod(0o755)
    return path


class Fake:
    """`probes` maps a word of a status command to its reply. Any other run gets `answer`, and is recorded."""

    def __init__(self, name, answer=None, logged_in=True, probes=None, folder=None):
        self.path = program(name, _PROGRAM, folder)
        probes = (LOGGED_IN if logged_in else LOGGED_OUT).get(name, {}) | (probes or {})
        answer = answer or ANSWERS.get(name) or prints("Fine.")
        Path(f"{self.path}.json").write_text(json.dumps({"probes": probes, "answer": answer}))
        if name == "gemini" and logged_in:
            settings = Path.home() / ".gemini" / "settings.json"
            settings.parent.mkdir(exist_ok=True)
            settings.write_text('// mine\n{"security": {"auth": {"selectedType": "gemini-api-key"}}}')

    @property
    def run(self):
        record = Path(f"{self.path}.run")
        return json.loads(record.read_text()) if record.exists() else None
