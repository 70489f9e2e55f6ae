"""Secrets that Hermes's scrubber misses, or masks only in part. Each rule's group `secret` is masked."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache

from .shapes import looks_random

MASK = "[REDACTED]"
MASKED_PHONE = re.compile(r"\+\d{1,4}\*{4}\d{2,4}")

_NAME = (
    r"(?=[acelmpst])(?:pass(?:word|wd|phrase)|(?<![a-z])pw|pwd(?!=/)|(?<!tests )(?<!--- )(?<!by)(?<!com)pass"
    r"|secret|token|(?<![a-z])salt|my key|cred(?:ential)?s?|cookie|authorization"
    r"|(?:api|access|account|auth|client|encryption|license|master|private|secret|signing)"
    r"[ _.-]?key(?:[_-]data|[_-]base)?)"
)
_QUOTED = r"""(?:\\?"(?:[^"\\\n]|\\[^"\n]|\\"(?=\w))+\\?"|'[^'\n]+')"""
# A value that only points at a secret, or is plainly none: a variable, a placeholder, a type, a flag, a call.
POINTER = (
    r"""["'`]?(?:\$\(|\$\{\w+\}|(?-i:\$[A-Z_]+)\b(?![$!#%@])|\$?\{\{|\{[a-z_]+\}|<[a-z_ -]+>)"""
    r"|os\.(?:getenv|environ)|process\.env"
    r"|(?:str|string|bytes|int|bool|none|null|true|false|(?-i:Token|SecretStr)"
    r"|(?:self|cls|this|args|settings|config|request)\.[a-z_.]+)(?![^\s,;)}])"
    r"""|[\w.]{1,80}[(\[](?:["'\[\n]|\Z|(?:[a-z_.]*|\d{1,4})[)\]](?!\w)|[a-z_.]+[,(=\[])"""
)
_REFERENCE = rf"""(?!["'`]?(?:\[REDACTED|\*\*)|{POINTER})"""
# What may close the name, then a type, then the sign: `"token": `, `**Password:** `, `["API_KEY"] = `, `: str = `.
_ASSIGNED = (
    r"""\\?["'`]?(?:\]|\*\*)?(?:: ?(?:str|string)(?= ?=))?[^\S\n]{0,8}"""
    r"(?:=>|:=|=(?!=)|:(?!:)|\uff1a)(?:\*\*)?+[^\S\n]{0,8}+"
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
        r"(?P<secret>-{4,5} ?BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY"
        r"(?=(?s:.{0,160}?)[A-Za-z\d+/]{12})(?s:.*?)"
        r"(?:END [A-Z0-9 ]{0,30}PRIVATE KEY[A-Z ]{0,9}-{4,5}|\Z))",
    ),
    # Passwords in URLs often hold characters that should have been escaped.
    (
        r"://|:\/\/",
        r":\\?/\\?/(?!git@)[^\s/:]{0,200}:(?!\d{1,5}(?:\\?[/?#]|\s|$))(?P<secret>[^\s\"]{1,1000})@(?=[\w\[])",
    ),
    # One that starts like a port, told from a path by the host that follows it.
    ("://", r"://(?!localhost)[\w-]{1,64}:(?P<secret>\d{1,5}[/?#][^\s\"=/@]{1,200})@(?=[a-z][\w-]*\.\w)"),
    ("%3a%2f%2f", r"(?i)%3A%2F%2F[\w.-]{0,200}%3A(?!\d{1,5}%2F)(?P<secret>[^\s&\"]{1,400}?)%40"),
    (";p", r"(?i);(?:pwd|password)=(?![{$<%\"'])(?P<secret>[^;\"'\n]{1,80});"),  # a connection string's may hold spaces
    ("@tcp(", r":(?P<secret>[^\s:\"']{1,200})@tcp\("),
    ("hooks.slack.com|/api/webhooks/", r"(?:hooks\.slack\.com/\w+|/api/webhooks)/(?P<secret>[\w/-]{16,})"),
    ("hook", r"://[^\s/]{1,200}/(?:\w{1,20}/){0,2}(?:web)?hooks?/(?P<secret>(?=[\w-]{0,30}\d)[\w-]{20,})"),
    ("kty", r"\"(?:[dkpq]|d[pq]|qi)\\?\": ?\\?\"(?P<secret>[\w-]{20,})"),  # a JSON web key's private parts
    ("sig=|signature=", r"(?i)[?&;](?:sig|[a-z-]{0,10}signature)=(?P<secret>[^\s&\"']{16,})"),
    ("bearer |basic ", r"\b(?:[Bb]earer|Basic) +(?=[\w.~+/-]{0,60}[\d=])(?P<secret>[\w.~+/=-]{12,})"),
    (
        "pass|pw|secret|token|cred|key|salt",
        rf"(?i)(?P<name>{_NAME})(?<!cookie)(?<!authorization){_ASSIGNED}{_REFERENCE}(?!(?-i:(?P=name))(?![^\n,)]))"
        # A bare word followed by more words is prose, as in "the token: it expires daily".
        rf"(?P<secret>{_QUOTED}|`[^`\s]+`|(?<==)[^\s\"'`]+|(?![a-z]+[,.]? [a-z]|[{{\[|>])[^\s\"'`]{{4,}})",
    ),
    (
        "--",
        rf"(?i)--[a-z-]{{0,20}}{_NAME} +{_REFERENCE}"
        rf"(?P<secret>{_QUOTED}|(?![a-z]+\b(?![\d!@#$%]) [a-z])[^\s-]\S{{3,}})",
    ),
    (
        ": \\||: >",
        rf"(?i){_NAME}: [|>][+-]?\r?\n(?P<secret>(?P<indent>[ \t]++).*+(?:\n(?P=indent).*+)*+)",  # YAML's block
    ),
    (
        "authorization",
        rf"(?i)authorization[\"']?: ?[\"']?(?:token|bearer|basic|apikey) {_REFERENCE}"
        r"(?P<secret>[^\s\"']{8,})",
    ),
    ("-", r"(?<![\w-])(?P<secret>\d{3}-\d\d-\d{4})(?![\w-])"),  # a US social security number
    ("</", rf"(?i){_NAME}>{_REFERENCE}(?P<secret>[^\s<]{{4,200}})</"),
    # This takes the rest of the line, so it follows the rules that need the names there.
    ("cookie:", r"(?i)\bcookie: *(?P<secret>[^\s=\"']{1,100}=[^\n\"']+)"),
    # A short flag holds a password after a program that signs in, or beside a flag that names a user.
    (
        " -p| -w| -a| -hp",
        r"(?:\b(?:login|sshpass|mysql\w*|mariadb\S*|mongo\w*|sqlcmd|ldap\w+|(?:un)?(?:zip|rar)|7z\w?)\b"
        rf"|(?<!\S)-[uU] [a-zA-Z])(?:[^\n|;&]{{0,200}}?) -(?:hp|[pPw]) ?"
        rf"(?![\"']?\$|\d{{1,5}}\b|-)(?P<secret>{_QUOTED}|\S+)",
    ),
    (
        "redis-cli|snmp",
        r"\b(?:redis-cli\b[^\n|;&]{0,200}? -a|snmp\w+ [^\n|;&]{0,200}?-[cAX]) (?![\"']?\$)(?P<secret>\S+)",
    ),
    ("ssh-keygen", rf"ssh-keygen [^\n|;&]{{0,200}}?-[NP] ?(?![\"']?\$|\"\"|'')(?P<secret>{_QUOTED}|\S+)"),
    (" -u| --user", r" (?:-[uU]|--user)[ =]?[\"']?[^\s:%$]{1,100}[:%](?!\$|\d+\b)(?P<secret>[^\s\"']+)"),
    (
        "-stdin|chpasswd| -s",
        rf"\b(?:echo|printf) (?:-n )?(?![\"']?\$)(?P<secret>{_QUOTED}|\S+) ?\|"
        r"[^\n|]{0,200}?(?:-stdin|chpasswd| -S\b)",  # a program that reads a password from its input
    ),
    ("password is ", rf"(?i)password is {_REFERENCE}(?P<secret>(?=\S{{0,60}}\d)\S{{6,}}+)(?![^\n])"),
    ("user |auth ", r"(?:\b(?:net user|add_user) \S{1,80}|(?m:^|> )AUTH) (?P<secret>[^\s/*=]\S{3,})"),
    (" /p", r" /p(?:ass(?:word)?)?:(?P<secret>\S{4,})"),
    ("pass ", r"(?i)\b(?:user(?:name)?|login):? \S{1,80} pass (?P<secret>\S+)"),
    # A password is among a call's later strings, and each library has its own order.
    (
        "auth|login|credential|connect",
        r"(?i)(?:auth|login|credentials?|connect)\w{0,9} ?=? ?\((?:(?:[\"'][^\"'\n]{1,80}[\"']|\$?\w{1,40}), ?){1,3}?"
        rf"(?P<secret>{_QUOTED}(?:, ?{_QUOTED}){{0,3}})",
    ),
    (":", r"(?<!\S)[\w.*-]{1,200}+:(?:\d{4,5}|\*):[\w*-]+:[a-z*][\w*-]*:(?P<secret>\S+)"),  # a line of .pgpass
    ("$", r"(?P<secret>\$(?:\d[a-z]?|y|apr1|argon2\w{1,2})\$[\w./$=,+]{16,})"),  # a password's hash
    ("+", r"(?<![\w+])(?P<secret>\+[1-9]\d{0,2}(?:[ -]\(?\d{1,5}\)?){2,5})(?<=\d\d)(?![\d:.]\d)"),  # a phone number
    (
        "",
        rf"(?<![A-Za-z0-9])(?P<secret>(?:{_TOKEN_PREFIXES})[\w.=-]{{16,}}|A[KS]IA[A-Z0-9]{{16}}|(?:SK|dapi|key-)[0-9a-f]{{32}}"
        r"|[0-9a-f]{32}-us\d{1,2}\b|SG\.[\w-]{10,}\.[\w-]{10,}|[MNO][\w-]{23,27}\.[\w-]{6}\.[\w-]{27,}"
        # Hermes masks these only after a separator, and takes `_` and `-` for none.
        r"|gh[pousr]_[A-Za-z0-9]{20,}|\d{8,10}:AA[\w-]{30,})",
    ),
)
# Whatever the syntax, a random-looking word soon after one of these names is taken for a secret.
_WORD = r"(?<![A-Za-z\d+])(?P<secret>(?=[A-Za-z\d+/]{12})[A-Za-z\d+/_-]{16,}=*)"
_NEARBY_NAME = r"(?i)passw|secret|token|credential|auth(?!or(?!iz))|(?<!cache.)(?<!public.)key(?![a-z])"
_NEARBY_CHARS = 36
_QUANTITY = (
    r"(?=[\w.-]{0,50}(?:tokens|max|min|limit|ttl|count|length|size|timeout|expir|lifetime|seconds|hours|days|enabled))"
    r"[\w.-]{1,60} ?[=:](?= ?\d[\d_.]{0,6}[a-z]{0,2}(?![^\s,;)]))"
)
_HARMLESS_NAME = (
    r"(?i)(?<![\w.-])(?=[\w.-]{1,60}+ ?[=:])(?=[\w.-]{0,50}(?:token|secret|passw|credential|auth|key))"
    rf"(?:{_QUANTITY}|[\w.-]+ ?[=:](?= ?(?:{POINTER}))|(?P<name>\w+)=(?P=name)(?=[,)])"
    r"|(?:(?:git_)?authors?(?:_name|_email)?|tokenizer"
    r"|(?:token|auth)_?(?:type|header|backend|method|scheme|mode)) ?[=:])"
)
_MAX_REPEATED = 32
_WRAPPED = r"(?:(?<=\[REDACTED\]\n)|(?<=\[REDACTED\]\r\n))[\w+/-]{8,}=*"
# A card's number, with the expiry date and the code that may follow it.
_CARD = r"(?<![\w.-])([2-6]\d{3}(?:[ -]?\d){11,12})(?![\w-])(?:[^\d\n\"\\]{1,20}\d\d[\d/]{1,5}\b){0,2}"
# A wallet's words: twelve or more of three to eight letters, with none of those that hold a sentence together.
_WORD_LIST = (
    r"\b(?:(?!(?:the|and|for|with|are|was|not|but|from|your|und|der|die|que|les|een|het)\b)[a-z]{3,8}\b"
    r"(?:,?\s++(?:\d\d?[.)] )?|\W?$|(?=[\"\\.?!;)]))){12,}"
)

# Most processes never redact, so none compiles these at start-up.
_compiled: Callable[[str], re.Pattern[str]] = cache(re.compile)


def mask(text: str) -> str:
    found: dict[str, None] = {}

    def replace(match: re.Match[str]) -> str:
        value = match["secret"]
        secret = value.strip("\\\"'`") or value  # quotes stay, so that JSON stays JSON
        start = match.start("secret") + value.index(secret)
        end = start + len(secret)
        if len(secret) >= 8 and re.search(r"\d", secret) and len(found) < _MAX_REPEATED:
            found[secret] = None
        return match.string[match.start() : start] + in_place_of(secret) + match.string[end : match.end()]

    lower = text.lower()
    for clues, pattern in _RULES:
        if any(clue in lower for clue in _each_of(clues)):
            text = _compiled(pattern).sub(replace, text)
    text = _compiled(_WORD).sub(lambda match: replace(match) if _is_secret_word(match) else match[0], text)
    text = _compiled(_CARD).sub(lambda match: MASK if _passes_luhn(match[1]) else match[0], text)
    text = _compiled(_WORD_LIST).sub(_without_wallet, text)
    for secret in found:  # a secret recognised once is a secret where it stands alone too
        text = text.replace(secret, MASK)
    return text


@cache
def _each_of(clues: str) -> list[str]:
    return [clue.replace("\\|", "|") for clue in re.split(r"(?<!\\)\|", clues)]


def spare_names(text: str, hold: Callable[[str], str]) -> str:
    """Keep the names in `MAX_TOKENS=4096` or `token = load()` from Hermes's scrubber, which would mask the values."""
    return _compiled(_HARMLESS_NAME).sub(lambda match: hold(match[0]), text) if "=" in text or ":" in text else text


def in_place_of(secret: str) -> str:
    """The mask, and the secret's line breaks, so that the lines of a stored log keep their numbers."""
    return MASK + "\n" * secret.count("\n")


def mask_wrapped(text: str) -> str:
    """The rest of a masked token that a terminal has broken across lines."""
    return _compiled(_WRAPPED).sub(lambda match: MASK if looks_random(match[0], 3) else match[0], text)


def _is_secret_word(match: re.Match[str]) -> bool:
    """Hashes and ids have one case, or a prefix or a path, so they count only after a credential's name."""
    start, word = match.start(), match[0]
    if not looks_random(word):
        return False
    before = match.string[max(0, start - _NEARBY_CHARS) : start]
    is_mixed = word not in (word.lower(), word.upper()) and any(map(str.isdigit, word))
    is_bare = len(word) >= 20 and not re.search("[_/-]", word) and not before.endswith(("/", "-", "_", "."))
    is_bare |= len(word) >= 20 and before.endswith("#") and "/" not in word  # a link's key, which no server sees
    is_bare |= len(word) == 40 and "/" in word and before.endswith(" ")  # AWS's secret keys hold slashes
    return (is_mixed and is_bare) or bool(_compiled(_NEARBY_NAME).search(before))


def _passes_luhn(number: str) -> bool:
    digits = [int(digit) for digit in reversed(number) if digit.isdigit()]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0


def _without_wallet(match: re.Match[str]) -> str:
    words = re.findall("[a-z]+", match[0])
    is_varied = len(set(words)) > 0.8 * len(words)
    return in_place_of(match[0]) + " " * match[0].endswith(" ") if is_varied else match[0]


def is_secret_field(name: str, value: object) -> bool:
    """Whether a mapping's entry is a secret by its name, as in `{"password": …}`."""
    holds_text = isinstance(value, str | int | list) and not isinstance(value, bool)
    return holds_text and bool(_compiled(rf"(?i){_NAME}$").search(name[-40:]))
