"""Where text speaks of a credential whose value no rule has bounded. It reads text in which those rules have run."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from ..text import pastes
from ..text.scripts import is_unspaced
from . import shapes
from .dictionary import is_common
from .secret_patterns import MASK, POINTER
from .vocabulary import CODES, CUES, HINTS, KEYS, PASSWORDS, SIGNING_IN

Span = tuple[int, int]

_REACH = 400
_WIDEST_HEADER = 1_400
_MASKED = re.escape(MASK)
# Line breaks and tabs inside JSON, and the line numbers that a file reader adds.
_LAYOUT = re.compile(r"(?:\\{1,2}r)?\\{1,2}n(?: *\d+\|)?|\n *\d+\|(?!.*\|)|\\{1,2}t")
# A doubt ends where a shell's next command starts, so that an approval prompt still shows that command.
_CLAUSE = re.compile(rf".{{0,{_REACH}}}?(?=\n|\Z|; | && | \|\|? |\$\()|.{{{_REACH}}}\S{{0,{_REACH}}}")
_NAME_END = re.compile(r"""(?:[_-]?\d)?\\?["'`]?(?:\]|\*\*)?""")
_SIGN = re.compile(r"""(?: ?\([^()\n]{0,40}\))?[ \t]*(?:=>|->|:=|=(?!=)|:(?!:)|[\uff1a\uff1d→]|- )(?:\*\*)?[ \t]*""")
_NO_VALUE = re.compile(
    rf"""(?i){POINTER}|""|''|\{{|\[(?!RED)|pass\w*(?:[,)]|$)"""
    rf"""|\\?["'`]?(?:\*{{3,}}+|•++|{_MASKED})(?! \w++(?![=:]))"""
)
_NEXT_LINE = re.compile(r"\s*+(?P<line>.++)")
_SPACE = re.compile(r"\s*+")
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
_TYPED = re.compile(r"\bI (?:typed|entered|put in) (?!(?:it|an?|the|my)\b)([^,\n]{3,80})")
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
# As in "my password, Two Cats 4 Tea, has expired".
_APPOSED = re.compile(r", (?=[^,\n]*(?:\d|(?:\w[._-]\w+){2}))[^,\n]{6,60}, [a-z]")
_LATIN_RUN = re.compile(r"[!-~]{4}")
_DELIMITERS = ("|", "\t", ",", ";", "  ")
_GIVES = re.compile(
    r"(?i)(?:[^.?!\n]|\.\S){0,50}?"
    r"(?:\b(?:with|using|uses?|is|are|was|as|try|enter|type|mit|avec|con|com|met)\b|[:/\"“,]|'s\b)"
)
_CODE = re.compile(r"(?:'s)?(?: [^\W\d]+){0,5}:? (?!(?:19|20)\d\d\b)(\d{3}[ -]\d{3}|\d{4,8})\b(?![.:-]\d)")
_ASSIGNED_PIN = re.compile(r"""(?i)(?<![a-z])pin\\?["']? ?[:=] ?\\?["']?(\d{4,8})\b""")
_AFTER_ADDRESS = re.compile(r"@[\w.-]{1,80}\.[a-z]{2,6}(?: / |:(?!\d)| and (?=\w+ (?:for|to)\b))([^\s@/]{4,}+)(?!\S)")
_ORACLE_LOGIN = re.compile(r"(?:sqlplus|sql|rman|expdp|impdp|connect) (?:-\w )?\w{1,30}/([^\s@]{1,80})")
_AS_SOMEONE = re.compile(r".{0,60}?\b(?:as \S+,? (?:with|using|use)|with \S+ and) (?!(?:an?|the|my|then)\b)(\S{6,})")
_LISTED = re.compile(r"(?:\s*\n[\s*-]*+[\w-]{6,40}+(?!.))+")
_GIVEN_NUMBER = re.compile(r"(?:(?<= is )|(?<='s )|(?<= are )|(?<='re ))(?!(?:19|20)\d\d\b)\d{4,5}\b")
_SLASHED = re.compile(r"\w / \S{6}")  # a name / its password
_GIVING_REACH = 50
_LINE_REACH = 100
_SETTLED = re.compile(rf"(?:\W+\w+){{0,4}}?\W*{_MASKED}")
_SEGMENT = re.compile(r"[\w-]{12,}")
_USER_COLUMN = re.compile(r"(?i)\b(?:user(?:name)?|login|account) *(?:[\t,;|]| {2}) *$")
_LINK = re.compile(r"(\w+://[^\s/?#]*+)([^\s?#]*+)(\S*+)")


def spans(text: str) -> list[Span]:
    """The stretches in which such a value may stand, in order and apart."""
    text = _LAYOUT.sub(lambda match: ("\t" if match[0].endswith("t") else "\n").ljust(len(match[0])), text)
    passwords, keys, signing_in, hints, cues = (
        list(vocabulary.mentions(text)) for vocabulary in (PASSWORDS, KEYS, SIGNING_IN, HINTS, CUES)
    )
    found = [
        *_around_each(passwords, is_password=True),
        *_around_each(keys, is_password=False),
        *_on_the_lines_of([*passwords, *keys, *signing_in]),
        # A log names a user or an API on every line, beside hosts and ids that its reader needs.
        *(span for span in _on_the_lines_of([*hints, *cues]) if pastes.is_typed(_line_at(text, span[0]))),
        *(span for name in (*signing_in, *hints) for span in _given(name)),
        *(given.span(1) for name in signing_in if (given := _AS_SOMEONE.match(text, name.end()))),
        *shapes.chosen_words(text),
    ]
    found += (number.span(1) for name in CODES.mentions(text) if (number := _CODE.match(text, name.end())))
    found += (pin.span(1) for name in hints if (pin := _ASSIGNED_PIN.match(text, name.start())))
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
    followers = (shapes.WORD.search(pasted, name.end(), name.end() + _REACH) for name in PASSWORDS.mentions(pasted))
    named = {follower[0].lstrip("=:") for follower in followers if follower}

    def word(match: re.Match[str]) -> str:
        bare = match[0].rstrip(".:?!")
        if is_common(bare) and bare not in named:
            return match[0]
        is_pair = re.fullmatch(r"[\w.@-]+:[^\s/:]{4,}", bare) and not shapes.is_something_else(bare)
        is_odd = bare in named or shapes.is_odd(bare)
        return MASK + match[0][len(bare) :] if is_pair or (is_odd and "://" not in bare) else match[0]

    def link(match: re.Match[str]) -> str:
        path = "/".join(shapes.WORD.sub(word, part) for part in match[2].split("/"))
        return match[1] + path + (f"?{MASK}" if match[3][1:] else match[3])

    prose = _GIVEN_NUMBER.sub(MASK, prose)
    return shapes.WORD.sub(word, _LINK.sub(link, prose) if "://" in prose else prose)


def _around_each(names: Iterable[re.Match[str]], *, is_password: bool) -> Iterator[Span]:
    reached = 0
    for name in names:
        if name.end() + _REACH > reached:  # or a table of names would be read once for each
            around = list(_around(name, is_password=is_password))
            reached = max([reached, *(end for _, end in around)])
            yield from around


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
        if typed := _TYPED.search(text, end, clause_end):
            yield typed.span(1)
        if _GIVEN_BEFORE.search(before):
            yield line_start, name.start()
        if _may_give_a_password(name[0], text[end:clause_end]):
            yield end + text.startswith(" ", end), clause_end
    else:
        yield from _values(text, end, min(clause_end, end + _GIVING_REACH))
        near = max(line_start, name.start() - _LINE_REACH)
        yield from (uuid.span() for uuid in shapes.UUID.finditer(text, near, clause_end))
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
    if _APPOSED.match(after):
        return True
    if not _ENGLISH.search(name):  # without its grammar, any word may be the value
        return not _LABEL_END.match(after)
    return bool(_COPULA.search(after, 0, 2 * _GIVING_REACH)) or not _HARMLESS_NEXT.match(after)


def _on_the_lines_of(names: Iterable[re.Match[str]]) -> Iterator[Span]:
    """The likely values near each name and on its line, and the random parts of a link there."""
    reached = 0
    for name in sorted(names, key=re.Match.start):
        text, near = name.string, max(name.start() - _LINE_REACH, reached)
        first = max(text.rfind("\n", near, name.start()), near)
        reached = name.end() + len(text[name.end() : name.end() + _LINE_REACH].partition("\n")[0])
        for word in _words(text, first, reached):
            start, end = word.span()
            if "://" in word[0]:
                yield from (part.span() for part in _SEGMENT.finditer(text, start, end) if _is_token(part[0]))
                continue
            value = re.split(r"[:=](?=[^:=])", word[0])[-1]  # what follows the name in `root:…`
            start = end - len(value)
            is_the_name = start <= name.start() < end
            if not is_the_name and shapes.is_likely_value(value.strip(".:?\\")) and not text.startswith("(", end):
                yield start, end


def _line_at(text: str, position: int) -> str:
    before, after = text[max(0, position - _REACH) : position], text[position : position + _REACH]
    return before.rpartition("\n")[2] + after.partition("\n")[0]


def _is_token(word: str) -> bool:
    return word != word.lower() and any(map(shapes.looks_random, word.split("_")))


def _given(name: re.Match[str]) -> Iterator[Span]:
    """These words fill code and logs, so a short or plain value counts only if it is plainly being given."""
    text, start, end = name.string, name.start(), name.end()
    if name[0].lower() == "pass":
        before = text[max(0, start - _GIVING_REACH) : start].rpartition("\n")[2]
        is_label = not before.strip() and text.startswith(":", end) and name[0] != "PASS"
        if is_label or text.startswith(" is ", end) or _USER_COLUMN.search(before):
            yield from _around(name, is_password=True)
    after = text[end : end + _GIVING_REACH].partition("\n")[0]
    for first, last in _values(text, end, end + len(after)):
        if text[name.start() : first].rstrip("\"'`").endswith((" is ", " with ", " using ", " / ")):
            yield first, last


def _rows_under(text: str, line_start: int, position: int) -> Span | None:
    """The rows of a table in which the name at `position` heads a column."""
    end = text.find("\n", position, position + _WIDEST_HEADER)
    header = text[line_start : max(end, 0)].rpartition('": "')[2].strip(" ")  # it may open a string of JSON
    delimiter = max(_DELIMITERS, key=header.count)
    cells = header.split(delimiter)
    is_exported = delimiter in ",;" and len(cells) > 2 and not re.search(r"[={}]|[,;] ", header)
    is_code = re.search(r"[=(){}:]|\.[a-z]|[,;]\s*$", header)
    is_prose = any(len(cell.split()) > 3 for cell in cells)
    if len(cells) < 2 or ((is_code or is_prose) and not is_exported):
        return None
    stop = _end_of(re.compile(rf"(?:\n(?=.*{re.escape(delimiter)}).*+)*+"), text, end)
    return (_end_of(_SPACE, text, end), stop) if stop > end else None


def _values(text: str, start: int, end: int) -> Iterator[Span]:
    return (word.span() for word in _words(text, start, end) if shapes.could_be_value(word[0].strip(".:?")))


def _words(text: str, start: int, end: int) -> Iterator[re.Match[str]]:
    """The words that begin in this stretch."""
    for word in shapes.WORD.finditer(text, max(start, 0), end + _REACH):
        if word.start() >= end:
            break
        if not (word.start() == start > 0 and text[start - 1].isalnum() and text[start].isalnum()):
            yield word


def _end_of(pattern: re.Pattern[str], text: str, position: int) -> int:
    match = pattern.match(text, position)
    return match.end() if match else position
