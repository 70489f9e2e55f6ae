"""How much a word looks like a credential's value, whatever stands around it."""

from __future__ import annotations

import re
from collections.abc import Iterator

WORD = re.compile(r"""[^\s"'`,;()<>\[\]{}“”‘’«»\u0e00-\u0eff\u3000-\u9fff\uac00-\ud7af\uff00-\uffef]{4,}""")
UUID = re.compile(r"[\da-f]{8}(?:-[\da-f]{4,12}){4}")

_LONGEST = 400
_CHANGE_OF_CLASS = re.compile(r"[a-z](?=[A-Z\d])|[A-Z](?=\d)|\d(?=[A-Za-z])")
_LETTER_AND_MORE = re.compile(r"(?=.*[^\W\d_])(?=.*(?:\d|\w[!@#$%^&*+]+\w)).{6}|[\d-]{4,}$")
# An address, a file, a path, a version, a date, a quantity, a standard, a constant, a flag, a setting or a link.
_SOMETHING_ELSE = re.compile(
    r"(?i)[\w.+-]++@[\w-]++\.[a-z.]++|[\w./~-]+\.[a-z]{1,5}(?::[\d:]+)?|[.~]?/[\w./-]*|v?\d+(?:[.:]\d+)+\w{0,2}"
    r"|\d{4}-\d\d-\d\d\S*|(?:19|20)\d\d|\d+-?[a-z]{1,7}|(?:python|oauth|base|sha|aes|rsa|utf|ed|int|float|argon|pbkdf)-?\d+\w{0,2}"
    r"|(?-i:[A-Z\d.]*_[A-Z\d_.]+)|(?-i:\$[A-Z_]+)|[@#-][\w-]*|\S*[=]\S*|\w+://\S*"
)
# The numbers in programmers' names: widths, versions, standards, units, escapes, line numbers, and 2 for "to".
_TECHNICAL_NUMBER = re.compile(
    r"(?<!\d)(?:8|16|32|64|128|256|512)(?!\d)|(?:V|(?<![a-z])v|Pv)\d+(?:(?:alpha|beta)\d)?"
    r"|%20\d*|%[\dA-F]{2}|#L\d+|@v?\d[\d.]*"
    r"|(?i:e2e|i18n|l10n|a11y|k8s|s3|ec2|md5|sha1|log4j|(?:iso|rfc|pep|cp|x|py|python|sqlite|auth|http|html|es)-?\d+)"
    r"|(?<=[A-Za-z])2(?=[A-Za-z]{2})|(?<!\d)\d+(?:px|ms|[KMG]i?B|[23]?D)\b"
)
_WORD_AND_NUMBER = re.compile(r"[A-Z][a-z]+_\d+")
# Commits and ranges of them, addresses in memory, and UUIDs.
_IDENTIFIER = re.compile(rf"(?:(?:[\da-f]{{40}}|[\da-f]{{7,12}})(?:\.\.|$)){{1,2}}|0x[\da-f]+|{UUID.pattern}")
# A word on its own, or all of a string or a value: no part of a path, a dotted name, a call or a declaration.
_ALONE = re.compile(
    r"(?<![\w!#$%&*+./@^<\\-])(?=[A-Za-z!#$%&*.@^_-]{0,40}+\d)"
    r"[A-Za-z\d][A-Za-z\d!#$%&*.@^_-]{7,39}+(?![\w/(\[=+<>-]| ?[{=])",
    re.ASCII,  # in a script without spaces the next word touches it
)
# What rules for choosing a password produce.
_CHOSEN = re.compile(
    r"(?=.*[a-z]{2})(?:[^\d*].*[!#$%&*@^]|.*[A-Z].*[!#$%&@]"  # a sign among letters and digits
    r"|(?=.*[A-Z])[A-Za-z]{4,}(?:\d{2,4}|(?:[-_.][A-Za-z]{2,}){1,3}-?\d{2,4})$"  # words, a capital and a number
    r"|(?=.*[A-Z])[A-Za-z\d-]*?[A-Za-z][013457]{1,2}[a-z][A-Za-z\d.-]*$)"  # digits in place of letters
)
# A licence, a recovery key or a seed for one-time codes, printed in groups.
_GROUPED = re.compile(
    r"(?<![\w/.-])(?=[A-Z -]{0,30}\d)(?:(?:[A-Z\d]{5,6}-){3,}+[A-Z\d]{5,6}"
    r"|(?=[A-Z\d-]{0,30}\d[A-Z])(?:[A-Z\d]{4}-){2,}+[A-Z\d]{4}"
    r"|(?![\dA-F ]{19})(?:[A-Z2-7]{4} ){3,}+[A-Z2-7]{4})\b"
)


def could_be_value(word: str) -> bool:
    """Enough to count right beside a credential's name."""
    return bool(_LETTER_AND_MORE.match(word[:_LONGEST])) and not is_something_else(word)


def is_likely_value(word: str) -> bool:
    """Enough to count on a line that touches the subject: long, and no name in code, path or commit."""
    is_name = (
        ("_" in word and not _WORD_AND_NUMBER.fullmatch(word))
        or "/" in word
        or "|" in word
        or _IDENTIFIER.fullmatch(word)
    )
    return len(word) >= 8 and not is_name and any(map(str.isalpha, word)) and could_be_value(without_terms(word))


def chosen_words(text: str) -> Iterator[tuple[int, int]]:
    """Where a word is so like a password that it counts with nothing to announce it."""
    yield from (match.span() for match in _GROUPED.finditer(text))
    for match in _ALONE.finditer(text):
        word = match[0].rstrip(".")
        bare = without_terms(word)
        if any(map(str.isdigit, bare)) and _CHOSEN.match(bare) and not is_something_else(word):
            yield match.start(), match.start() + len(word)


def is_odd(word: str) -> bool:
    """Enough to be left out of a person's prose, where no decision needs such a word."""
    is_gibberish = len(word) >= 16 and word.isascii() and word.isalpha() and word in (word.lower(), word.upper())
    return len(word) > 5 and (could_be_value(word) or looks_random(word) or is_gibberish)


def is_something_else(word: str) -> bool:
    return bool(_SOMETHING_ELSE.fullmatch(word[:_LONGEST]))


def is_a_file(word: str) -> bool:
    """Or a host, or a version."""
    return bool(re.fullmatch(r"[\w.-]+\.[a-z]{1,4}\d?|v?[\d.]+", word))


def looks_random(word: str, least_changes: int = 5) -> bool:
    """Random characters change class at every other step, and `camelCase` at every fifth or so."""
    word = word[:40]
    return len(_CHANGE_OF_CLASS.findall(word)) >= max(least_changes, len(word) / 4.5)


def without_terms(word: str) -> str:
    return _TECHNICAL_NUMBER.sub("n", word[:_LONGEST])
