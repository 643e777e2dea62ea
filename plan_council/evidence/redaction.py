"""Masks secrets before text leaves the machine. A mask names what was there, and no line moves."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass

_MASK = re.compile(r"\[masked:([a-z-]+)\]")
_REFERENCE = re.compile(r"^[$%<\[(*#@!~]?[<{(\[]|^\$[A-Za-z_]+\d?$|^\$[A-Z_][A-Z_\d]*$|^%\w+%?$|\$\{|\{\{|\[masked:")
_PLACEHOLDER = re.compile(
    r"your[-_ ]|example|placeholder|change[-_]?me|dummy|redacted|not[-_ ]?(?:needed|required|used)|no[-_]key"
    r"|x{5}|\*{3}|\.{3}|…|^(?:lm-studio|password|anything|application/json)$",
    re.IGNORECASE,
)
_WORDS = re.compile(r"[A-Za-z_.:/-]*+")
_VARIABLE_NAME = re.compile(r"[A-Z][A-Z\d]*+(?:_[A-Z\d]++)++")
_KEY_BLOCK = re.compile(r"(-----BEGIN [A-Z\d ]{0,20}PRIVATE KEY(?: BLOCK)?-----)((?:[^-]++|-(?!----))*+)(-----END)?")
_KEY_LINE = re.compile(r"(?<![A-Za-z\d+/])[A-Za-z\d+/]{40,}+=*+")
_KEY_PIECE = re.compile(r"(\\[nr])|[A-Za-z\d+/=]++")


def _is_literal(value: str) -> bool:
    return not (_REFERENCE.search(value) or _PLACEHOLDER.search(value))


def _is_key(value: str) -> bool:
    """A vendor's prefix can also start a name, such as the CSS class sk-folding-cube-container."""
    return not re.search(r"[xX]{8}", value) and not re.fullmatch(r"[a-z_-]++", value)


def _is_random(value: str) -> bool:
    """Names, paths and addresses are assigned to `token` and `secret` far more often than secrets are."""
    if not _is_literal(value) or _VARIABLE_NAME.fullmatch(value) or "://" in value or value.startswith(("./", "~/")):
        return False
    if _WORDS.fullmatch(value):
        return len(value) >= 16 and len(re.findall("[A-Z]", value)) > len(value) / 4 and not value.isupper()
    return value.isascii() and re.search(r"\d|.[!@#&]", value) is not None


def _is_password(value: str) -> bool:
    """People choose words as passwords, so only a label or a field's name is let through."""
    is_label = re.search(r"passw|pwd", value, re.IGNORECASE) and _WORDS.fullmatch(value)
    return _is_literal(value) and value.isascii() and not is_label and not _VARIABLE_NAME.fullmatch(value)


@dataclass(frozen=True)
class _Rule:
    kind: str
    pattern: re.Pattern[str]
    """Its last matched group is the secret."""
    accepts: Callable[[str], bool]
    any_case: bool = False


def _vendor(kind: str, prefix: str, rest: str) -> _Rule:
    # With the prefix ahead of the look-behind, the engine skips to it at the speed of a substring search.
    start = rf"{prefix}(?:(?<![A-Za-z\d_-]{prefix})|(?<=\\n{prefix})|(?<=[-_]{prefix})(?<![\w-].{prefix}))"
    return _Rule(kind, re.compile(f"({start}{rest})", re.ASCII), _is_key)


def _assigned(kind: str, name: str, value: str, accepts: Callable[[str], bool]) -> _Rule:
    return _Rule(kind, re.compile(name + value, re.ASCII | re.MULTILINE), accepts, any_case=True)


_QUOTED = (
    r"""(?:: ?[\w&\[\]]{1,12}+| string)?[ \t]{0,40}+(?::=|=>|[:=])[ \t]{0,40}+"""
    r"""b?\\?["'`]([^\s"'`\\]{6,}+)\\?["'`]"""
)
# Without quotes, a value may be code: self.token2, password1, Uint8Array, base64Text.
_CODE = (
    r"[a-z_]\w{0,60}+\.[a-z_]{1,40}+\d?\b|\w{0,40}(?:password|token|secret|key)\d?\b"
    r"|[a-z_]{1,30}+(?:8|32|64|256)[a-z_]{3,30}+\b"
)
_BARE = r"""([\w+/=!@#%^*~.-]{7,200}+)(?=$|[\s"'`&;,\\]|[^\x00-\x7f])"""
_VALUE = rf"""(?:\\?["'\]]{{1,2}})?+(?:{_QUOTED}|(?:=|: | = )(?=[a-z_+/.-]{{0,200}}+[\d!@#])(?!{_CODE}){_BARE})"""
_RULES = (
    _vendor("anthropic-key", "sk-ant-", r"[\w-]{20,}+"),
    _vendor("openrouter-key", "sk-or-", r"[\w-]{20,}+"),
    _vendor("deepseek-key", "sk-", r"[a-f\d]{32}(?![\w-])"),
    _vendor("openai-key", "sk-", r"[\w-]{20,}+"),
    _vendor("google-key", "AIza", r"[\w-]{30,}+"),
    _vendor("xai-key", "xai-", r"[A-Za-z\d]{20,}+"),
    _vendor("groq-key", "gsk_", r"[A-Za-z\d]{20,}+"),
    _vendor("github-token", "gh[pousr]_", r"[A-Za-z\d]{20,}+"),
    _vendor("github-token", "github_pat_", r"\w{20,}+"),
    _vendor("gitlab-token", "glpat-", r"[\w-]{20,}+(?:\.\w{2}\.\w{9})?"),
    _vendor("aws-key", "A[KS]IA", r"[A-Z\d]{16}\b"),
    _vendor("slack-token", "x(?:ox[abeprs]|app)-", r"[\w-]{10,}+"),
    _vendor("slack-webhook", r"hooks\.slack\.com/services/", r"[\w/]{20,}+"),
    _vendor("stripe-key", "[sr]k_(?:live|test)_", r"[A-Za-z\d]{16,}+"),
    _vendor("stripe-key", "whsec_", r"[A-Za-z\d]{20,}+"),
    _vendor("npm-token", "npm_", r"[A-Za-z\d]{30,}+"),
    _vendor("hugging-face-token", "hf_", r"[A-Za-z\d]{30,}+"),
    _vendor("jwt", "eyJ", r"[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*+"),
    _assigned("bearer-token", "bearer ", r"([\w.~+/-]{12,}+=*+)", _is_random),
    _assigned("password", r"""authorization["']?[:=,] ?["']?basic """, r"([a-z\d+/]{8,}+=*+)", _is_literal),
    _assigned("password", r"://[^\s:/@]{0,200}+:", r"""([^\s/"`]{1,200})@(?=[\w\[$<{])""", _is_literal),
    _assigned("password", "pass(?:word|wd|phrase)", _VALUE, _is_password),
    _Rule("password", re.compile(f"PASS(?:WORD|WD|PHRASE)={_BARE}(?!,)", re.ASCII), _is_password),
    _assigned("secret", "secret(?:_?key(?:_base)?)?", _VALUE, _is_random),
    _assigned("token", "token", _VALUE, _is_random),
    _assigned("api-key", "a(?:pi|ccess|ccount)[_-]?key", _VALUE, _is_random),
    _assigned("secret", "(?:private|signing|encryption)_?key", _VALUE, _is_random),
)


class Redactor:
    def __init__(self, known_secrets: Iterable[str] = ()) -> None:
        lines = {line.strip() for secret in known_secrets for line in secret.splitlines()}
        secrets = [line for line in lines if len(line) >= 8 and not _PLACEHOLDER.search(line)]
        self._known = sorted(secrets, key=lambda secret: (-len(secret), secret))
        self.found: Counter[str] = Counter()
        """The kinds of secret masked so far."""

    def mask(self, text: str) -> str:
        masked = self.mask_uncounted(text)
        self.found.update(_masks(masked) - _masks(text))
        return masked

    def mask_uncounted(self, text: str) -> str:
        """For text that may never be sent, such as every file that a search reads. `count` the part that is."""
        text = _KEY_BLOCK.sub(_mask_key_block, self.mask_known(text))
        lowered = _lower(text)
        for rule in _RULES:
            if (masked := _apply(rule, text, lowered)) is not text:
                text, lowered = masked, _lower(masked)
        return text

    def mask_known(self, text: str) -> str:
        """The configured keys only. For a model's reply, whose made-up examples must stay as they are."""
        for secret in self._known:
            text = text.replace(secret, "[masked:configured-key]")
        return text

    def count(self, masked: str) -> None:
        self.found.update(_masks(masked))


def _masks(text: str) -> Counter[str]:
    return Counter(_MASK.findall(text))


def _lower(text: str) -> str:
    """Keeps every offset: U+0130 is the one letter whose lower case is longer."""
    return text.replace("\u0130", "_").lower()


def _apply(rule: _Rule, text: str, lowered: str) -> str:
    pieces, done = [], 0
    for match in rule.pattern.finditer(lowered if rule.any_case else text):
        start, end = match.span(match.lastindex or 0)
        if rule.accepts(text[start:end]):
            pieces += [text[done:start], f"[masked:{rule.kind}]"]
            done = end
    return "".join([*pieces, text[done:]]) if pieces else text


def _mask_key_block(match: re.Match[str]) -> str:
    header, body, end = match.groups("")
    first = _KEY_LINE.search(body, 0, 400)
    if first is None:  # Code that only names the header.
        return match[0]
    last = len(body) if end else max(line.end() for line in _KEY_LINE.finditer(body, 0, 8000))
    start = first.start() - (body[first.start() - 1 : first.start()] == "\\")
    # One mask names the key, so that it counts once however many lines it has.
    masks = iter(["[masked:private-key]"])
    hidden = _KEY_PIECE.sub(lambda piece: piece[1] or next(masks, "…"), body[start:last])
    return header + body[:start] + hidden + body[last:] + end
