"""What a child inherits: the user's proxy, certificates and login, but no stray key and no host's identity."""

import os
import re
from collections.abc import Iterable, Mapping

from plan_council.config.providers import known_providers
from plan_council.members.cli.programs import search_path

MEMBER_MARKER = "COUNCIL_MEMBER"

_AGENT_KEYS = ("ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN", "CODEX_API_KEY", "OPENCODE_API_KEY")
_HOST_STATE = re.compile(
    r"AI_AGENT|AGENT|OLDPWD|INIT_CWD|CLAUDECODE|CLAUDE_(PID|EFFORT|PROJECT_DIR|ENV_FILE|PLUGIN_\w+)"
    r"|CLAUDE_CODE_(ENTRYPOINT|SESSION_ID|CHILD_SESSION|MESSAGING_\w+|SSE_PORT|SIMPLE|EFFORT_LEVEL)"
    r"|CODEX_THREAD_ID|GEMINI_(CLI|CLI_IDE_\w+|SANDBOX|WRITE_SYSTEM_MD)|OPENCODE|OPENCODE_(PID|PERMISSION|AUTO_SHARE)"
)


def vendor_keys() -> set[str]:
    return {*_AGENT_KEYS, *(name for known in known_providers().values() for name in known.keys)}


def child_environment(keep: Iterable[str] = (), inherited: Mapping[str, str] = os.environ) -> dict[str, str]:
    """`keep` names the keys that this child needs."""
    dropped = vendor_keys() - set(keep)
    variables = {name: value for name, value in inherited.items() if not _HOST_STATE.fullmatch(name)}
    return {
        **{name: value for name, value in variables.items() if name not in dropped},
        "PATH": os.pathsep.join(search_path(inherited.get("PATH", ""))),
        "NO_COLOR": "1",
        MEMBER_MARKER: "1",
    }


def masked(text: str, environment: Mapping[str, str]) -> str:
    """For a child's error, which may repeat the key that it was given."""
    for name, value in environment.items():
        if len(value) >= 8 and re.search("(KEY|TOKEN|SECRET|HEADERS?)(_|$)", name):
            text = text.replace(value, f"${name}")
    return text
