"""Secrets that Hermes's scrubber misses, or masks only in part. Each rule's group `secret` is masked."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache

MASKED_PHONE = re.compile(r"\+\d{1,4}\*{4}\d{2,4}")

_NAME = (
    r"(?=[acelmpst])(?:pass(?:word|wd|phrase)|(?<![a-z])(?:(?<! )pass|pwd(?!=/))"
    r"|secret|token|credentials?|cookie|authorization"
    r"|(?:api|access|account|auth|client|encryption|license|master|private|secret|signing)"
    r"[ _.-]?key(?:[_-]data|[_-]base)?)"
)
_QUOTED = r"""(?:\\?"(?:[^"\\\n]|\\[^"\n]|\\"(?=\w))+\\?"|'[^'\n]+')"""
# A value that only points at a secret, or is plainly none: a variable, a look-up, a type, a flag.
_REFERENCE = (
    r"""(?!["']?(?:\$[{(]|\$[A-Z_]+\b(?![$!#%@])|\{\{|<\w|\[REDACTED|\*\*\*|os\.(?:getenv|environ)|process\.env)"""
    r"|(?:str|string|bytes|int|bool|none|null|true|false)(?![^\s,;)])|[\w.]+[(\[])"
)
_TOKEN_PREFIXES = (
    r"(?:glpat|glrt|gldt|glptt|sq0atp|sq0csp|xox[a-z]|xkeysib|nvapi|GOCSPX|AGE-SECRET-KEY)-"
    r"|(?:shpat|shpss|shpca|shppa|whsec|rk_test|lin_api|dckr_pat|sbp|sb_secret|jina|glsa|glc|figd|lsv2_[a-z]{2}"
    r"|pcsk|sntry[su])_"
    r"|(?:hv[sb]|ya29|dp\.(?:pt|st))\.|tskey-|ATATT|PMAK-|NRAK-"
)

# Each rule runs only if one of its lower-case clues is in the text.
_RULES = (
    (
        "private key",
        r"(?P<secret>-{4,5} ?BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?s:.*?)"
        r"(?:END [A-Z0-9 ]{0,30}PRIVATE KEY[A-Z ]{0,9}-{4,5}|\Z))",
    ),
    # Passwords in URLs often hold characters that should have been escaped.
    ("://", r"://[^\s/:@]{0,200}:(?!\d{1,5}(?:[/?#]|\s|$))(?P<secret>[^\s\"]{1,400})@(?=[\w\[])"),
    ("hooks.slack.com|/api/webhooks/", r"(?:hooks\.slack\.com/\w+|/api/webhooks)/(?P<secret>[\w/-]{16,})"),
    ("sig=", r"[?&;]sig=(?P<secret>[^\s&\"']{16,})"),
    ("bearer |basic ", r"\b(?:[Bb]earer|Basic) +(?=[\w.~+/-]{0,60}[\d=])(?P<secret>[\w.~+/=-]{12,})"),
    ("cookie:", r"(?i)\bcookie: *(?P<secret>[^\s=\"']{1,100}=[^\n\"']+)"),
    (
        "pass|pwd|secret|token|credential|key",
        rf"(?i){_NAME}(?<!cookie)(?<!authorization)\\?[\"']?[ \t]{{0,8}}(?:=>|:=|=(?!=)|:(?!:))[ \t]{{0,8}}{_REFERENCE}"
        # A bare word followed by more words is prose, as in "the token: it expires daily".
        rf"(?P<secret>{_QUOTED}|(?<==)[^\s\"'`]+|(?![a-z]+[,.]? [a-z]|[{{\[|>])[^\s\"'`]{{4,}})",
    ),
    (
        "--",
        rf"(?i)--[a-z-]{{0,20}}{_NAME} +{_REFERENCE}"
        rf"(?P<secret>{_QUOTED}|(?![a-z]+\b(?![\d!@#$%]) [a-z])[^\s-]\S{{3,}})",
    ),
    (
        "pass|secret|token|key",
        rf"(?i)\b{_NAME}(?: for \S{{1,40}})? (?:is|was|to) {_REFERENCE}"
        rf"(?P<secret>{_QUOTED}|(?=\S{{0,60}}[\d!@#$%^&*]\S|\S{{0,60}}\d)(?=\S{{0,60}}[a-z])\S{{6,}})",
    ),
    ("curl", r"\bcurl\b[^\n]{0,400}? (?:-u|--user)[ =]?[\"']?[^\s:]{1,100}:(?!\$)(?P<secret>[^\s\"']+)"),
    ("mysql|mariadb", r"\b(?:mysql|mariadb)\w{0,9} (?:[^\n|;&]{0,200}? )?-p(?![$\s])(?P<secret>\S+)"),
    ("sshpass|docker login", r"\b(?:sshpass|docker login)\b[^\n|;&]{0,200}? -p ?(?![\"']?\$)(?P<secret>\S+)"),
    (
        "",
        rf"(?<![A-Za-z0-9])(?P<secret>(?:{_TOKEN_PREFIXES})[\w.=-]{{16,}}|A[KS]IA[A-Z0-9]{{16}}|(?:SK|dapi|key-)[0-9a-f]{{32}}"
        r"|[0-9a-f]{32}-us\d{1,2}\b|SG\.[\w-]{10,}\.[\w-]{10,}|[MNO][\w-]{23,27}\.[\w-]{6}\.[\w-]{27,}"
        # Hermes masks these only after a separator, and takes `_` and `-` for none.
        r"|gh[pousr]_[A-Za-z0-9]{20,})",
    ),
)
_QUANTITY = (
    r"(?i)(?<![\w.-])(?=[\w.-]{1,60}+ ?[=:])(?=[\w.-]{0,50}(?:token|secret|passw|credential|auth|key))"
    r"(?=[\w.-]{0,50}(?:tokens|max|min|limit|ttl|count|length|size|timeout|expir|lifetime|seconds|hours|days|enabled))"
    r"[\w.-]{1,60} ?[=:] ?(?:\d[\d_.]{0,6}[a-z]{0,2}|true|false)(?![^\s,;)])"
)
_MAX_REPEATED = 32

_compiled = cache(re.compile)  # most processes never redact, so none compiles these at start-up


def mask(text: str, replacement: str) -> str:
    found: dict[str, None] = {}

    def replace(match: re.Match[str]) -> str:
        value = match["secret"]
        secret = value.strip("\\\"'") or value  # quotes stay, so that JSON stays JSON
        start = match.start("secret") + value.index(secret)
        end = start + len(secret)
        if len(secret) >= 8 and re.search(r"\d", secret) and len(found) < _MAX_REPEATED:
            found[secret] = None
        return match.string[match.start() : start] + replacement + match.string[end : match.end()]

    lower = text.lower()
    for clues, pattern in _RULES:
        if any(clue in lower for clue in clues.split("|")):
            text = _compiled(pattern).sub(replace, text)
    for secret in found:  # a secret recognised once is a secret where it stands alone too
        text = text.replace(secret, replacement)
    return text


def spare_quantities(text: str, hold: Callable[[str], str]) -> str:
    """Keep limits such as `MAX_TOKENS=4096` from Hermes's scrubber, which takes them for secrets."""
    return _compiled(_QUANTITY).sub(lambda match: hold(match[0]), text) if "=" in text or ":" in text else text


def is_secret_field(name: str, value: object) -> bool:
    """Whether a mapping's entry is a secret by its name, as in `{"password": …}`."""
    holds_text = isinstance(value, str | int | list) and not isinstance(value, bool)
    return holds_text and bool(_compiled(rf"(?i){_NAME}$").search(name[-40:]))
