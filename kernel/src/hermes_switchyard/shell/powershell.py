"""PowerShell and `cmd` text, read for the programs and cmdlets in it. That can raise the alarm, and clears nothing."""

from __future__ import annotations

import re
from collections.abc import Iterator

from attrs import evolve

from .invocation import Invocation, Reading
from .state import FOLDER
from .syntax import Simple
from .words import UNKNOWN, source

_TOKEN = re.compile(r"""'[^']*+'|"[^"]*+"|[;|&(){}\n]|(?<!\S)=(?!\S)|[^\s;|&(){},'"]++""")
_SEPARATORS = frozenset(";|&(){}=\n")
_ALIASES = {"ri": "remove-item", "rmdir": "remove-item", "clc": "clear-content", "gc": "get-content", "type": "cat"}
_ENCODED = re.compile(r"(?i)-(?:e|ec|en|enc\w*)")
_EVALUATES = re.compile(r"(?i)\b(?:iex|invoke-expression)\b")
_DOWNLOADS = re.compile(r"(?i)\b(?:iwr|irm|curl|wget|invoke-(?:webrequest|restmethod)|downloadstring)\b")
_DELETES = re.compile(r"(?i)(?:\.|::)delete\w*\(")
_REQUEST = re.compile(r"(?i)-(?:method +(?:post|put|patch|delete)|body|infile)\b")
_STARTS_CODE = re.compile(r"(?i)-c(?:om\w*)?|-f(?:ile)?|//?[ck]")


def read(call: Invocation) -> Reading:
    start = next((at + 1 for at, word in enumerate(call.words) if _STARTS_CODE.fullmatch(word)), 0)
    own = call.words[:start] or call.words
    given = [word for word in call.words[start:] if start or not word.startswith("-")]
    text = source(" ".join(given) + "\n" + (call.command.stdin or ""))
    downloads = _DOWNLOADS.search(text)
    signs = {
        "script": True,
        "encoded_code": any(map(_ENCODED.fullmatch, own)),
        "remote_code": downloads and _EVALUATES.search(text),
        "sends": downloads and _REQUEST.search(text),
        "destroys": _DELETES.search(text),
    }
    flow = evolve(call.command.flow, state=call.command.state.setting(FOLDER, UNKNOWN))
    commands = [Simple(words, flow=flow) for words in _statements(text)]
    return Reading([action for action, seen in signs.items() if seen], commands=commands)


def _statements(text: str) -> Iterator[list[str]]:
    words: list[str] = []
    piped = False
    for token in _TOKEN.findall(text + "\n"):
        if token not in _SEPARATORS:
            words.append(UNKNOWN if "$" in token else token.strip("'\"").replace("\\", "/"))
            continue
        if words:
            # A cmdlet acts on whatever is piped to it, or follows it in brackets.
            yield [_ALIASES.get(words[0].lower(), words[0]), *words[1:], *[UNKNOWN] * (piped or token == "(")]
        words, piped = [], token == "|" or (piped and not words)
