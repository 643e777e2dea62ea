import random
import string

import pytest

from plan_council.evidence.redaction import Redactor


def noise(length, letters=string.ascii_letters + string.digits):
    """Keys are made up at run time, so that no scanner finds one in this file."""
    return "".join(random.Random(length).choices(letters, k=length))


KEYS = [
    ("openai-key", "sk-proj-" + noise(60)),
    ("anthropic-key", "sk-ant-api03-" + noise(80)),
    ("openrouter-key", "sk-or-v1-" + noise(64, "0123456789abcdef")),
    ("deepseek-key", "sk-" + noise(32, "0123456789abcdef")),
    ("google-key", "AIza" + noise(35)),
    ("xai-key", "xai-" + noise(80)),
    ("groq-key", "gsk_" + noise(52)),
    ("github-token", "ghp_" + noise(36)),
    ("github-token", "github_pat_" + noise(82)),
    ("gitlab-token", "glpat-" + noise(20)),
    ("aws-key", "AKIA" + noise(16, string.ascii_uppercase)),
    ("slack-token", "xoxb-1234-" + noise(24)),
    ("stripe-key", "sk_live_" + noise(24)),
    ("npm-token", "npm_" + noise(36)),
    ("hugging-face-token", "hf_" + noise(34)),
    ("jwt", f"eyJ{noise(20)}.eyJ{noise(30)}.{noise(43)}"),
]
ASSIGNED = [
    ("Authorization: Bearer {}", noise(30)),
    ('"Authorization": "Basic {}"', noise(24)),
    ("postgres://app:{}@db.internal/app", "p@ss-w0rd"),
    ("redis://:{}@cache:6379", "swordfish"),
    ('password = "{}"', "swordfish"),
    ('{{"db_password": "{}"}}', "hunter2!"),
    ("DB_PASSWORD={}", "hunter2"),
    ("export DB_PASSWORD={} && run", "swordfish"),
    ("  password: {}", "s3cr3tpass"),
    ('apiKey := "{}"', noise(32)),
    ('const CLIENT_SECRET: &str = "{}";', noise(32)),
    ("aws_secret_access_key = {}", noise(20) + "/" + noise(19)),
    ("SECRET_KEY = '{}'", "django-insecure-8$k(2m#v@1x)q"),
    ("https://host/path?access_token={}&page=2", noise(32)),
    ("Set `API_TOKEN={}` first", noise(32)),
    ("Log in with password: {}, then deploy.", "Tr0ub4dor3"),
]
ORDINARY = [
    "token = get_token()",
    "password = os.environ['DB_PASSWORD']",
    "password = self.password2",
    "client(api_key=api_key, token=oauth2token)",
    "connect(password=password)",
    "API_KEY=$OPENAI_API_KEY",
    'api_key: "${OPENAI_API_KEY}"',
    'api_key = "<your-key>"',
    "API_KEY=your-key-here",
    "token: ${{ secrets.GITHUB_TOKEN }}",
    "Authorization: Bearer $TOKEN",
    "Use Bearer authentication everywhere.",
    "postgres://app:${PASSWORD}@db/app",
    "http://localhost:8080/users/@me",
    "password: string;",
    "secret: Uint8Array",
    'token = "access_token"',
    'max_tokens = "1000000"',
    'password: "Password"',
    "task-runner-configuration-v2-for-the-scheduler",
    'if line == "-----BEGIN PRIVATE KEY-----":\n    start()\nelif line == "-----END PRIVATE KEY-----":',
]


@pytest.mark.parametrize(("kind", "key"), KEYS, ids=[kind for kind, _ in KEYS])
@pytest.mark.parametrize("line", ["use {} here", "キーは{}です", 'token = "{}"', '"first\\n{}"', "-{}", "${{KEY:-{}}}"])
def test_a_key_is_masked_once_and_named(kind, key, line):
    redactor = Redactor()
    masked = redactor.mask(line.format(key))
    assert masked == line.format(f"[masked:{kind}]")
    assert redactor.mask(masked) == masked
    assert redactor.found == {kind: 1}


@pytest.mark.parametrize(("line", "secret"), ASSIGNED, ids=[line for line, _ in ASSIGNED])
def test_only_the_secret_of_a_line_is_masked(line, secret):
    redactor = Redactor()
    masked = redactor.mask(line.format(secret))
    (kind,) = redactor.found
    assert masked == line.format(f"[masked:{kind}]")
    assert redactor.mask(masked) == masked


@pytest.mark.parametrize("line", ORDINARY)
def test_ordinary_code_is_untouched(line):
    assert Redactor().mask(line) == line


@pytest.mark.parametrize("separator", ["\n", "\r\n", "\n    ", "\\n", '\\n" +\n"', "\n+"])
@pytest.mark.parametrize("end", ["-----END RSA PRIVATE KEY-----", ""])
def test_a_private_key_is_masked_and_no_line_moves(separator, end):
    body = [noise(64), noise(65), noise(66), *([noise(10) + "=="] if end else [])]
    text = separator.join(["-----BEGIN RSA " + "PRIVATE KEY-----", *body, end]) + "\nafter"
    redactor = Redactor()
    masked = redactor.mask(text)
    assert not any(line[:8] in masked for line in body)
    assert masked.count("\n") == text.count("\n")
    assert masked.endswith("\nafter")
    assert redactor.mask(masked) == masked
    assert redactor.found == {"private-key": 1}


def test_known_secrets_are_masked_and_placeholders_are_not():
    redactor = Redactor(["plain words", "plain words and more", "not-needed", "short", ""])
    masked = redactor.mask("plain words and more; not-needed; short")
    assert masked == "[masked:configured-key]; not-needed; short"


@pytest.mark.parametrize("piece", ["a", "eyJ", "eyJ-", "://a:", "token=", 'token="', "-----BEGIN PRIVATE KEY-----"])
def test_repetitive_text_comes_back(piece):
    text = piece * (300_000 // len(piece))
    assert Redactor().mask(text).startswith(piece)
