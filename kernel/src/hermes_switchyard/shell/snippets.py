"""Short programs in SQL, sed, awk, Perl and JavaScript, read as tokens. One is harmless only if all are known."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping

from . import verbs
from .actions import RISKS

_STRING = r"""(?<!\\)(?:"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+')"""
_STRINGS = re.compile(_STRING, re.DOTALL)
_IDENTIFIER = re.compile(r"[A-Za-z_]\w*")

_SQL_TEXT = re.compile(r"""'[^']*+'|"[^"]*+"|--\s[^\n]*+|/\*(?!!)[^*]*+\*/""")
_SQL_LISTING = re.compile(
    r"(?:\\(?:d\w*|l|x|conninfo|timing|c)\+?|\.(?:tables|schema|indexes|indices|databases|dump|headers?|mode|width))"
    r"(?:\s[^\\`]*)?"
)
_SQL_FUNCTIONS = re.compile(
    r"count|sum|avg|min|max|now|version|coalesce|nullif|cast|round|abs|length|lower|upper|trim|substr\w*|concat|date\w*"
    r"|strftime|extract|age|to_\w+|json\w*|\w+_agg|group_concat|row_number|rank|current_\w+|pg_\w*size\w*|pg_is_\w+"
    r"|\w+_(?:info|list)|read_\w+"
    r"|in|as|on|or|and|not|any|from|join|over|where|exists|select|using|filter|explain|distinct|by|values"
)
_SQL_CHANGES = {
    "destroys": {"drop", "truncate", "delete"},
    "credentials": {"grant", "revoke", "identified"},
    "infrastructure": {"update", "alter", "merge", "shutdown", "kill", "pg_terminate_backend", "global"},
    "unknown": {"insert", "create", "into", "replace", "copy", "call"},
}


def _worst(actions: Iterable[str]) -> str:
    return max(actions, key=RISKS.__getitem__, default="reads")


def sql(code: str) -> str:
    return _worst(
        _statement(part.strip()) for part in _SQL_TEXT.sub("''", code).lower().split(";") if part.strip("' \n")
    )


def _statement(text: str) -> str:
    if all(_SQL_LISTING.fullmatch(line.strip()) for line in text.splitlines()):
        return "reads"
    if text.startswith(".restore"):
        return "destroys"
    words = _IDENTIFIER.findall(text) or [""]
    if words[0] in ("show", "describe", "desc", "use", "begin", "commit", "rollback") and "\\" not in text:
        return "reads"
    if words[0] in ("create", "alter") and {"user", "role"} & set(words[1:2]):
        return "credentials"
    if action := next((action for action, keywords in _SQL_CHANGES.items() if keywords.intersection(words)), None):
        return "unknown" if words[0] == "create" else action
    plain = all(map(_SQL_FUNCTIONS.fullmatch, re.findall(r"\b(\w++)\s*+\(", text))) and not re.search(r"\\(?!g$)", text)
    inspects = (
        words[0] == "pragma" and "=" not in text and re.search(r"_(?:info|list|check|version|count)|journal_mode", text)
    )
    return "reads" if plain and (inspects or words[0] in ("select", "with", "explain", "table")) else "unknown"


def _delimited(group: str, parts: int) -> str:
    return rf"(?P<{group}>[^\w\s\\])" + rf"(?:\\.|(?!(?P={group}))[^\\])*+(?P={group})" * parts


_SED_COMMAND = re.compile(
    rf"""[\s;,!{{}}$~+\d]++ | (?=/){_delimited("a", 1)}I? | \\{_delimited("b", 1)}
    | [sy]{_delimited("c", 2)}[gpiImM\d]*+
    | [aic#][^\n]*+ | [:btT][^\n;]*+ | [pPdDnNgGhHxlqQz=]""",
    re.VERBOSE | re.DOTALL,
)


def sed(code: str) -> str:
    """The commands that write a file or run a program (`w`, `e`, `r`) are the ones left out."""
    at = 0
    while found := _SED_COMMAND.match(code, at):
        at = found.end()
    return "reads" if at == len(code) else "script"


def awk(code: str) -> str:
    bare = re.sub(r'"(?:[^"\\]|\\.)*+"|(?<![\w)\]\s])\s*+/(?:[^/\\\n]|\\.)++/', '""', code)
    if "ENVIRON" in bare or re.search(r"\bsystem\b|@|(?<!\|)\|(?!\|)|getline\s*+\w*+\s*+<", bare):
        return "script"
    printed = (re.sub(r"\([^()]*+\)", "", text) for text in re.findall(r"\bprintf?\b([^;}\n]*+)", bare))
    return "script" if any(">" in text for text in printed) else "reads"


_PERL_SUBSTITUTION = re.compile(rf"(?:\s*+(?:s|y|tr){_delimited('d', 2)}[gimsxr]*+\s*+;?)++", re.DOTALL)
_PERL_WORDS = """print printf say puts echo if unless chomp length join split lc uc reverse and or not eq ne x END BEGIN
    next last exit scalar sort RUBY_VERSION"""


def perl(code: str) -> str:
    """Ruby and PHP one-liners are read the same way."""
    if re.search(r"`|[@$#]\{\s*+[\[\\(]|#\{|\(\?\??\{", code):
        return "script"
    if _PERL_SUBSTITUTION.fullmatch(code):
        return "reads"
    bare = re.sub(rf"{_STRING}|(?<=if )/(?:[^/\\]|\\.)*+/i?|[$@](?!ENV)\w++", "", code)
    return _by_names(set(_IDENTIFIER.findall(bare)) - set(_PERL_WORDS.split()))


_JS_NAMES = """console log error table JSON parse stringify Math floor ceil round random max min abs sqrt pow PI Date
    now Object keys values entries Array from isArray String Number Boolean parseInt parseFloat process version versions
    platform arch cwd const let var new null true false undefined typeof return if else for of in length map filter
    reduce forEach join split slice sort includes trim toString toFixed toISOString toUpperCase toLowerCase name node
    readFileSync existsSync readdirSync cpus totalmem randomUUID Buffer encodeURIComponent decodeURIComponent
    db find findOne count countDocuments estimatedDocumentCount limit pretty stats getCollectionNames getIndexes toArray
    distinct serverStatus show dbs collections status"""
_JS_SAFE_IMPORT = re.compile(
    r"""require\(['"](?:(?:node:)?(?:fs|os|path|crypto)['"]\)|[\w./-]+\.json['"]\)(?:\.\w++(?!\s*\())*)"""
)


def javascript(code: str) -> str:
    bare = _STRINGS.sub("''", _JS_SAFE_IMPORT.sub("0", code))
    if "process.env" in bare and not re.search(r"process\.env\.[A-Z]", bare):
        return "credentials"
    own = set(re.findall(r"\b(?:const|let|var)\s++(\w++)\s*+=|\b(\w++)\)?\s*+=>", bare))
    # A collection's name and the keys of a query are data, as are the script's own variables.
    bare = re.sub(r"(?<=\bdb\.)\w++(?=\.)|(?<=[{,])\s*+\$?\w++\s*+:", "", bare)
    members = set(re.findall(r"\.\s*+([A-Za-z_]\w*+)", bare))
    strange = (
        set(_IDENTIFIER.findall(bare)) - set(_JS_NAMES.split()) - ({name for pair in own for name in pair} - members)
    )
    computed = re.search(r"[\w)\]']\s*+\[(?!\d++\])|`", bare)
    return _by_names(strange | ({"["} if computed else set()))


def _by_names(strange: set[str]) -> str:
    if any(
        "destroys" in verbs.actions(name) or name.startswith(("unlink", "rmtree", "updateMany")) for name in strange
    ):
        return "destroys"
    return "script" if strange else "reads"


def strings(code: str) -> list[str]:
    return [text[1:-1] for text in _STRINGS.findall(code)]


def shelled_out(code: str) -> list[str]:
    """Literal commands handed to a shell by `system` or `exec`."""
    return [text[1:-1] for text in re.findall(rf"\b(?:system|exec|execSync)\s*+\(?\s*+({_STRING})", code)]


LANGUAGES: Mapping[str, Callable[[str], str]] = {
    "sql": sql,
    "sed": sed,
    "awk": awk,
    "perl": perl,
    "javascript": javascript,
}
