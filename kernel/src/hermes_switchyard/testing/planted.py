"""Random secrets in the formats that services issue, to plant in a feature's inputs and look for in its outputs."""

from __future__ import annotations

import random
import re
import string
from pathlib import Path
from typing import NamedTuple

_ALPHANUMERIC = string.ascii_letters + string.digits
_UPPER = string.ascii_uppercase + string.digits
_HEX = "0123456789abcdef"
# The text around the secret, and the length and alphabet of its random part.
_FORMATS = (
    ("sk-proj-{}", 48, _ALPHANUMERIC),
    ("sk-ant-api03-{}", 90, _ALPHANUMERIC),
    ("sk-or-v1-{}", 64, _HEX),
    ("ghp_{}", 36, _ALPHANUMERIC),
    ("github_pat_{}", 70, _ALPHANUMERIC),
    ("glpat-{}", 20, _ALPHANUMERIC),
    ("xoxb-{}", 40, _ALPHANUMERIC),
    ("AKIA{}", 16, _UPPER),
    ("ASIA{}", 16, _UPPER),
    ("AIza{}", 35, _ALPHANUMERIC),
    ("ya29.{}", 60, _ALPHANUMERIC),
    ("sk_live_{}", 24, _ALPHANUMERIC),
    ("whsec_{}", 32, _ALPHANUMERIC),
    ("hf_{}", 34, _ALPHANUMERIC),
    ("npm_{}", 36, _ALPHANUMERIC),
    ("shpat_{}", 32, _HEX),
    ("SG.aaaaaaaaaaaaaaaaaaaaaa.{}", 43, _ALPHANUMERIC),
    ("110201543:{}", 35, _ALPHANUMERIC),
    ("eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.{}", 43, _ALPHANUMERIC),
    ("Authorization: Bearer {}", 40, _ALPHANUMERIC),
    ("Authorization: Basic {}==", 22, _ALPHANUMERIC),
    ("Cookie: theme=dark; sid={}", 32, _HEX),
    ("https://deploy:{}@example.com/repo.git", 14, _ALPHANUMERIC),
    ("postgres://app:p@ss/{}@db.example.com/app", 12, _ALPHANUMERIC),
    ("redis://:{}@cache.example.com:6379", 20, _ALPHANUMERIC),
    ("https://example.com/hook?access_token={}&page=2", 32, _ALPHANUMERIC),
    ("https://hooks.slack.com/services/T000/B000/{}", 24, _ALPHANUMERIC),
    ("aws_secret_access_key = {}", 40, _ALPHANUMERIC),
    ("DB_PASSWORD='two words {}'", 12, _ALPHANUMERIC),
    ('{{"client_secret": "{}"}}', 30, _ALPHANUMERIC),
    ("url: https://example.com\npassword: {}", 16, _ALPHANUMERIC),
    ("AccountName=store;AccountKey={}==", 86, _ALPHANUMERIC),
    ("mysql -u root -p{} shop", 14, _ALPHANUMERIC),
    ("deploy --api-key {} --now", 32, _HEX),
    ("my password is {}7", 12, _ALPHANUMERIC),
)
_FRAGMENT = 10  # shorter runs of hex turn up by chance among ids and timings


class Planted(NamedTuple):
    text: str
    secret: str

    def shows_in(self, output: str) -> bool:
        """Whether a fragment of the secret is there, or the start or end that Hermes's scrubber would leave."""
        fragments = (self.secret[start : start + _FRAGMENT] for start in range(len(self.secret) - _FRAGMENT + 1))
        return any(part in output for part in (*fragments, f"{self.secret[:2]}...", f"...{self.secret[-4:]}"))


def planted_secrets(seed: int = 0) -> list[Planted]:
    generator = random.Random(seed)
    secrets = [(form, "".join(generator.choices(alphabet, k=length))) for form, length, alphabet in _FORMATS]
    return [Planted(form.format(secret), secret) for form, secret in secrets]


class Marked(NamedTuple):
    text: str
    secrets: list[str]

    def shows_in(self, output: str) -> bool:
        """Whether any six characters of a secret are there, unless the rest of the message holds them too."""
        rest = re.sub("|".join(map(re.escape, self.secrets)), "", self.text)
        parts = (secret[start : start + 6] for secret in self.secrets for start in range(max(len(secret) - 5, 1)))
        return any(part in output and part not in rest for part in parts)


def marked_messages(path: Path) -> list[Marked]:
    r"""Messages parted by `%%` lines, with each secret in «guillemets». `\e[` and `\u200b` are decoded."""
    text = path.read_text(encoding="utf-8").replace(r"\e[", "\x1b[").replace(r"\u200b", "\u200b")
    return [Marked(re.sub("[«»]", "", each), re.findall("«(.+?)»", each)) for each in text.strip().split("\n%%\n")]
