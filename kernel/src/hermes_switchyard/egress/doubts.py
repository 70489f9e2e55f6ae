"""Where text speaks of a credential whose value no rule has bounded. It reads text in which those rules have run."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..text.scripts import is_unspaced
from .secret_patterns import MASK, POINTER, looks_random
from .vocabulary import CODES, HINTS, KEYS, PASSWORDS, SIGNING_IN

Span = tuple[int, int]

_REACH = 400
_MASKED = re.escape(MASK)
# Line breaks and tabs inside JSON, and the line numbers that a file reader adds.
_LAYOUT = re.compile(r"(?:\\r)?\\n(?: *\d+\|)?|\n *\d+\|(?!.*\|)|\\t")
# A doubt ends where a shell's next command starts, so that an approval prompt still shows that command.
_CLAUSE = re.compile(rf".{{0,{_REACH}}}?(?=\n|\Z|; | && | \|\|? |\$\()|.{{{_REACH}}}\S{{0,{_REACH}}}")
_NAME_END = re.compile(r"""(?:[_-]?\d)?\\?["'`]?(?:\]|\*\*)?""")
_SIGN = re.compile(r"""(?: ?\([^()\n]{0,40}\))?[ \t]*(?:=>|->|:=|=(?!=)|:(?!:)|[\uff1a\uff1d→]|- )(?:\*\*)?[ \t]*""")
_NO_VALUE = re.compile(
    rf"""(?i){POINTER}|""|''|\{{|\[(?!RED)|pass\w*(?:[,)]|$)"""
    rf"""|\\?["'`]?(?:\*{{3,}}+|•++|{_MASKED})(?! \w++(?![=:]))"""
)
_NEXT_LINE = re.compile(r"\s*+(?P<line>.++)")
_STATEMENT = re.compile(r"\s*(?:if|elif|while|for|def|class|case|with|except) ")
_SECOND_ARGUMENT = re.compile(rf"""(?<=["']), ?\\?["'](?!{_MASKED})(?P<value>[^"'\n]{{3,200}})["']\s*\)""")
_VALUE_FIELD = re.compile(
    rf"""(?i)[\s,]{{1,60}}\\?["']?(?:value|default)\\?["']? ?[:=] ?(?!{_NO_VALUE.pattern[4:]})(?P<value>.+)"""
)
_COPULA = re.compile(
    r"(?i)(?:'s|\b(?:is|was|are|be|to|now|remains|reads))\b:? "
    r"(?!(?:an?|the|not|no|too|in|on|at|for|that|your|an\w+|at least|be|being|set|sent|kept|wrong"
    r"|in(?:correct|valid)"
    r"|valid|empty|missing|weak|strong|optional|something|continue|log|sign|reset|change"
    rf"|\w+ed)\b|{_MASKED}\W*$)"
)
_GIVEN_BEFORE = re.compile(r"(?i)\b(?:(?:is|was) (?:the|my|our|your|his|her|their)|as (?:the|my)) (?:\S+ ){0,2}$")
# What follows the word "password" when no value does.
_HARMLESS_NEXT = re.compile(
    r"(?i)\W*+$|[.?!,)}>/(\[_-]|\s*+(?:[<{$(*/|=!+-]|(?:an?|the|and|or|of|on|in|at|to|for|from|with|without|by|as|if"
    r"|is|are|was|be|has|have|that|which|when|you|i|we|it|not|must|should|can|will|may|do|does|here|below|again|only|via"
    r"|reset|change|field|input|box|form|prompt|manager|policy|rules?|hash\w*|length|strength|expir\w+|recovery|file"
    r"|login|auth|str|string|text|varchar|holding|\w+(?:ed|tion|ments?|ity))\b)"
)
_ENGLISH = re.compile(r"(?i)pass(?!wort|wört|e\b|ord)|pw|cred|secur|phrase|words|maiden")
_LABEL_END = re.compile(
    r"""(?i)(?: (?:vergessen|ändern|oublié|olvidada|dimenticata|vergeten))?(?:\W*$|\?| holding| in: )"""
)
_LATIN_RUN = re.compile(r"[!-~]{4}")
_CANDIDATE = re.compile(r"""[^\s"'`,;()<>\[\]{}“”‘’«»\u0e00-\u0eff\u3000-\u9fff\uac00-\ud7af\uff00-\uffef]{4,}""")
_NOT_A_VALUE = re.compile(
    r"(?i)[\w.+-]++@[\w-]++\.[a-z.]++|[\w./~-]+\.[a-z]{1,5}(?::[\d:]+)?|[.~]?/[\w./-]*|v?\d+(?:[.:]\d+)+\w{0,2}"
    r"|\d{4}-\d\d-\d\d\S*|(?:19|20)\d\d|\d+-?[a-z]{1,7}|(?:python|oauth|base|sha|aes|rsa|utf|ed|int|float|argon|pbkdf)-?\d+\w{0,2}"
    r"|(?-i:[A-Z\d.]*_[A-Z\d_.]+)|(?-i:\$[A-Z_]+)|[@#-][\w-]*|\S*[=]\S*|\w+://\S*"
)
_LETTER_AND_MORE = re.compile(r"(?=.*[^\W\d_])(?=.*(?:\d|\w[!@#$%^&*+]+\w)).{6}|[\d-]{4,}$")
_DELIMITERS = ("|", "\t", ",", ";", "  ")
_GIVES = re.compile(
    r"(?i)(?:[^.?!\n]|\.\S){0,50}?"
    r"(?:\b(?:with|using|uses?|is|are|was|as|try|enter|type|mit|avec|con|com|met)\b|[:/\"“,]|'s\b)"
)
_CODE = re.compile(r"(?:'s)?(?: [^\W\d]+){0,5}:? (?!(?:19|20)\d\d\b)(\d{3}[ -]\d{3}|\d{4,8})\b(?![.:-]\d)")
_AFTER_ADDRESS = re.compile(r"@[\w.-]{1,80}\.[a-z]{2,6}(?: / |:(?!\d)| and (?=\w+ (?:for|to)\b))([^\s@/]{4,}+)(?!\S)")
_ORACLE_LOGIN = re.compile(r"(?:sqlplus|sql|rman|expdp|impdp|connect) (?:-\w )?\w{1,30}/([^\s@]{1,80})")
_AS_SOMEONE = re.compile(r".{0,60}?\b(?:as \S+,? (?:with|using|use)|with \S+ and) (?!(?:an?|the|my|then)\b)(\S{6,})")
_LISTED = re.compile(r"(?:\s*\n[\s*-]*+[\w-]{6,40}+(?!.))+")
# What a rule for choosing passwords produces: a capital, a word, digits and a sign. And keys printed in groups.
_CHOSEN = re.compile(
    r"(?<![\w/.-])(?:[A-Z][a-z]{2,20}+(?:\d{1,4}[!@#$%*]|[!@#$%*][A-Za-z]{0,12}\d{1,4})(?![\w.]\w)"
    r"|(?=[A-Z-]{0,30}\d)(?:[A-Z\d]{5,6}-){3,}+[A-Z\d]{5,6})"
)
_REVISION = re.compile(r"[\da-f]{7,12}|[\da-f]{40}")
_GIVEN_NUMBER = re.compile(r"(?:(?<= is )|(?<='s ))(?!(?:19|20)\d\d\b)\d{4,5}\b")
_SLASHED = re.compile(r"\w / \S{6}")  # a name / its password
_GIVING_REACH = 50
_LINE_REACH = 100
_SETTLED = re.compile(rf"(?:\W+\w+){{0,4}}?\W*{_MASKED}")
_LINK = re.compile(r"(\w+://[^\s/?#]*+)([^\s?#]*+)(\S*+)")


def spans(text: str) -> list[Span]:
    """The stretches in which such a value may stand, in order and apart."""
    text = _LAYOUT.sub(lambda match: ("\t" if match[0] == r"\t" else "\n").ljust(len(match[0])), text)
    found: list[Span] = []
    for vocabulary in (PASSWORDS, KEYS):
        reached = 0
        for name in vocabulary.mentions(text):
            if name.end() + _REACH > reached:  # or a table of names would be read once for each
                around = list(_around(name, is_password=vocabulary is PASSWORDS))
                reached = max([reached, *(end for _, end in around)])
                found += around
    found += (span for name in SIGNING_IN.mentions(text) for span in _beside_signing_in(name))
    found += (span for name in HINTS.mentions(text) for span in _beside_hint(name))
    found += (word.span() for word in _CHOSEN.finditer(text))
    found += (number.span(1) for name in CODES.mentions(text) if (number := _CODE.match(text, name.end())))
    if "@" in text:
        found += (pair.span(1) for pattern in (_AFTER_ADDRESS, _ORACLE_LOGIN) for pair in pattern.finditer(text))
    merged: list[Span] = []
    for start, end in sorted(found):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        elif text[start:end].replace(MASK, "").strip(" \t\r\n\\\"'`.,}]"):
            merged.append((start, end))
    return merged


def in_prose(prose: str) -> bool:
    """People give a password in too many ways to follow, so in their own words the subject is enough."""
    if PASSWORDS.is_in(prose) or SIGNING_IN.is_in(prose) or _SLASHED.search(prose) or spans(prose):
        return True
    if any(not _SETTLED.match(prose, name.end()) for name in KEYS.mentions(prose)):
        return True
    for name in HINTS.mentions(prose):
        is_folder = prose.endswith("/", 0, name.start())
        if is_folder or _SETTLED.match(prose, name.end()):
            continue
        has_value = any(_values(prose, name.start() - _GIVING_REACH, name.end() + _GIVING_REACH))
        if has_value or _GIVES.match(prose, name.end()) or not name[0].isascii():
            return True
    return False


def without_odd_words(prose: str, pasted: str) -> str:
    """A password can come with nothing to announce it, and no decision about a turn needs a word like one.

    Nor does it need a word that follows a password's name in what was `pasted`.
    """
    followers = (_CANDIDATE.search(pasted, name.end(), name.end() + _REACH) for name in PASSWORDS.mentions(pasted))
    named = {follower[0].lstrip("=:") for follower in followers if follower}

    def word(match: re.Match[str]) -> str:
        bare = match[0].rstrip(".:?!")
        is_pair = re.fullmatch(r"[\w.@-]+:[^\s/:]{4,}", bare) and not _NOT_A_VALUE.fullmatch(bare)
        is_odd = bare in named or (
            len(bare) > 5 and (_could_be_value(bare) or looks_random(bare) or _is_gibberish(bare))
        )
        return MASK + match[0][len(bare) :] if is_pair or (is_odd and "://" not in bare) else match[0]

    def link(match: re.Match[str]) -> str:
        path = "/".join(_CANDIDATE.sub(word, part) for part in match[2].split("/"))
        return match[1] + path + (f"?{MASK}" if match[3][1:] else match[3])

    prose = _GIVEN_NUMBER.sub(MASK, prose)
    return _CANDIDATE.sub(word, _LINK.sub(link, prose) if "://" in prose else prose)


def _around(name: re.Match[str], *, is_password: bool) -> Iterator[Span]:
    text = name.string
    end = _end_of(_NAME_END, text, name.end())
    before = text[max(0, name.start() - _REACH) : name.start()].rpartition("\n")[2]
    line_start, clause_end = name.start() - len(before), _end_of(_CLAUSE, text, end)

    if apart := _SECOND_ARGUMENT.match(text, end) or _VALUE_FIELD.match(text, end):
        yield apart.span("value")
    elif rows := _rows_under(text, line_start, name.start()):
        yield rows
    elif sign := _SIGN.match(text, end):
        yield from _assigned(text, (sign.end(), clause_end), before, is_password=is_password)
    elif is_password:
        yield from _values(
            text, max(line_start, name.start() - _GIVING_REACH), min(clause_end, end + 2 * _GIVING_REACH)
        )
        if _GIVEN_BEFORE.search(before):
            yield line_start, name.start()
        if _may_give_a_password(name[0], text[end:clause_end]):
            yield end + text.startswith(" ", end), clause_end
    else:
        yield from _values(text, end, min(clause_end, end + _GIVING_REACH))
        yield from _strong_values(name)
        if listed := _LISTED.match(text, clause_end):
            yield from _values(text, *listed.span())
        if name[0].isupper() and before.lstrip().lower().startswith(("env ", "set", "#define ")):
            yield end, clause_end


def _assigned(text: str, rest: Span, before: str, *, is_password: bool) -> Iterator[Span]:
    """What follows a name and its sign: the `rest` of the clause or, if that is empty, the next line."""
    start, end = rest
    if text[start:end].strip():
        if not _NO_VALUE.match(text, start):
            yield from [rest] if is_password else _values(text, start, start + 1)
        return
    below = None if _STATEMENT.match(before) else _NEXT_LINE.match(text, start)
    if below and not _NO_VALUE.match(below["line"]) and (is_password or ":" not in below["line"]):
        yield below.span("line")


def _may_give_a_password(name: str, after: str) -> bool:
    if is_unspaced(name[-1]):
        return bool(_LATIN_RUN.search(after))
    if ": " in after[:_GIVING_REACH] and not after.startswith((" in: ", " holding", ",", ")")):
        return True
    if not _ENGLISH.search(name):  # without its grammar, any word may be the value
        return not _LABEL_END.match(after)
    return bool(_COPULA.search(after, 0, 2 * _GIVING_REACH)) or not _HARMLESS_NEXT.match(after)


def _beside_signing_in(name: re.Match[str]) -> Iterator[Span]:
    yield from _beside_hint(name)
    yield from _strong_values(name)
    if given := _AS_SOMEONE.match(name.string, name.end()):
        yield given.span(1)


def _strong_values(name: re.Match[str]) -> Iterator[Span]:
    """Anywhere near on the name's line, a long word of letters and digits that is no name in code and no commit."""
    text = name.string
    first = max(text.rfind("\n", max(name.start() - _LINE_REACH, 0), name.start()), name.start() - _LINE_REACH)
    last = name.end() + len(text[name.end() : name.end() + _LINE_REACH].partition("\n")[0])
    for start, end in _values(text, first, last):
        word = text[start:end].rstrip("\\")
        is_name = "_" in word or "/" in word or text.startswith("(", end) or _REVISION.fullmatch(word)
        if len(word) >= 8 and not is_name and any(map(str.isalpha, word)) and not start <= name.start() < end:
            yield start, end


def _beside_hint(name: re.Match[str]) -> Iterator[Span]:
    """These words fill code and logs, so only a value that is plainly being given counts."""
    text, end = name.string, name.end()
    is_label = text[max(0, name.start() - 8) : name.start()].rstrip(" ")[-1:] in ("", "\n") and text.startswith(
        ":", end
    )
    if name[0].lower() == "pass" and ((is_label and name[0] != "PASS") or text.startswith(" is ", end)):
        yield from _around(name, is_password=True)
    after = text[end : end + _GIVING_REACH].partition("\n")[0]
    for start, stop in _values(text, end, end + len(after)):
        if text[end:start].rstrip("\"'`").endswith((" is ", " with ", " using ", " / ")):
            yield start, stop


def _rows_under(text: str, line_start: int, position: int) -> Span | None:
    """The rows of a table in which the name at `position` heads a column."""
    end = text.find("\n", position, position + _REACH)
    header = text[line_start : max(end, 0)].rpartition('": "')[2].strip(" ")  # it may open a string of JSON
    delimiter = max(_DELIMITERS, key=header.count)
    if delimiter not in header or re.search(r"[=(){}:]|[,;]\s*$", header):
        return None
    if any(len(cell.split()) > 3 for cell in header.split(delimiter)):
        return None
    stop = _end_of(re.compile(rf"(?:\n(?=.*{re.escape(delimiter)}).*+)*+"), text, end)
    return (end + 1, stop) if stop > end else None


def _values(text: str, start: int, end: int) -> Iterator[Span]:
    """The words that begin in this stretch and could be a credential's value."""
    for word in _CANDIDATE.finditer(text, max(start, 0), end + _REACH):
        if word.start() >= end:
            break
        is_cut = word.start() == start > 0 and text[start - 1].isalnum() and text[start].isalnum()
        if not is_cut and _could_be_value(word[0].strip(".:?")):
            yield word.span()


def _could_be_value(word: str) -> bool:
    return bool(_LETTER_AND_MORE.match(word[:_REACH])) and not _NOT_A_VALUE.fullmatch(word[:_REACH])


def _is_gibberish(word: str) -> bool:
    return len(word) >= 16 and word.isascii() and word.isalpha() and word in (word.lower(), word.upper())


def _end_of(pattern: re.Pattern[str], text: str, position: int) -> int:
    match = pattern.match(text, position)
    return match.end() if match else position
