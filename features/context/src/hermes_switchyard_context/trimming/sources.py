"""Whether a command's output is a log at all, and whether anyone asked for it whole."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Literal

Source = Literal["log", "data", "unknown"]

MAX_COMMAND_CHARS = 20_000

_QUOTED = re.compile(r"\"[^\"]*\"|'[^']*'")
_OPTION = re.compile(r"^-|=")
_STEP_END = re.compile(r"&&|\|\||[;\n]")
# These only choose which part of a piped log to show.
_WINDOW = re.compile(r"\|&? *(?:head|tail|tee|cat)(?: +-?[-+]?\w* ?\d*)?(?: +[\w./-]+)? *(?=$|[;&|)\n\"'])")
_COUNTER = re.compile(r"\$\(seq [\w $-]*\)")  # it drives a loop and prints nothing
_READER = re.compile(
    r"(?<![\w.-])(?:[zb]?cat|bat|tac|nl|less|head|tail|sed|g?awk|[efz]?grep|rg|ag|cut|sort|uniq|paste|column|strings"
    r"|xxd|od|hexdump|base64|s?diff|comm|ls|find|fd|tree|du|df|ps|wc|seq|jq|yq|psql|mysql|sqlite3|duckdb|mongosh"
    r"|redis-cli|curl|Get-Content|pdftotext|journalctl|dmesg|pip[ -]compile|(?:docker|compose|kubectl) logs"
    r"|dependency:(?:list|tree)|--collect-only|--co|--list(?:-tests)?|--json|--diff)(?![\w./=-])"
    r"|\bgit (?:-\S+ (?:\S+ )?)?(?:diff|show|log|blame|status|ls-|cat-file|reflog|stash|format-patch)"
    r"|\b(?:open|read_text|readFileSync)\(|\bSELECT\b|\$\(<"
)
# These print nothing routine, so they make no command a log. A compiler that does print is preprocessing.
_SILENT = re.compile(
    r"cd|pushd|popd|export|set|source|\.|mkdir|rm|cp|mv|chmod|touch|sleep|echo|true|exit|gcc|g\+\+|cc|clang(?:\+\+)?"
)
_BUILD_TOOL = re.compile(
    r"g?make|ninja|cmake|ctest|meson|scons|configure|rustc|javac|tsc|mvnw?|gradlew?|sbt|msbuild|xcodebuild|tox|nox"
    r"|py\.?test|unittest|compileall|jest|vitest|mocha|rspec|phpunit|prove|--test|webpack|yarn"
)
_BUILD_TASK = re.compile(
    r"(?:\w+[-_:])?(?:(?:re)?build|(?:re|un)?install|compile|tests?|nextest|ci|bootstrap)(?:[-_:][\w-]+)?"
    r"(?:\.(?:sh|bash|py|[cm]?js|ps1))?(?<!^test\.py)(?<!^test\.js)"  # the last two are the names of scratch programs
)
_SUBCOMMAND = re.compile(r"check|sync|add|update|upgrade|wheel|download|restore|fetch|pull|clone|package|bundle")
# After another program, `test` may be the name of a database and `make` that of a manual page.
_RUNNER = re.compile(
    r"sudo|time|timeout|env|nice|(?:ba|z)?sh|python[\d.]*|node|p?np[mx]|bun|deno|uvx?|pip[\dx]?|poetry|pdm|hatch|cargo"
    r"|go|dotnet|docker(?:-compose)?|podman|apt(?:-get)?|dnf|yum|apk|brew|conda|(?:micro)?mamba|gem|bundle|rake|rails"
    r"|composer|php|mix|swift|zig|bazel|just|git|flutter|dart|cabal|stack|playwright|ng"
)
_REPORT = re.compile(
    r"(?:^|[-_:])(?:list|show|info|query|report|dump|export|print|stats|data|help|why|tree|dependenc\w+|licenses)"
    r"(?:$|[-_:.])"
)
_RUNS_A_PROGRAM = re.compile(r"(?:run|exec|start|node|bench)\b")

_WHOLE = re.compile(
    r"\b(?:full|entire|complete|whole|raw|exact|all(?: of)?(?: the)?)[ _-]"
    r"(?:[\w-]+ ){0,3}?(?:output|logs?|stdout|lines)\b"
    r"|\b(?:verbatim|unabridged|untruncated|untrimmed|unfiltered|unedited|uncut|in full|every (?:single )?line)\b"
    r"|\b(?:unmodified|untouched) (?:output|logs?)\b|\beverything (?:it|that it|they) (?:print|output|log)"
    r"|\b(?:do ?n[o'’]t|no|never|without)[ _-](?:\w+ ){0,2}?(?:trim|trunc|shorten|summari[sz]|compact|collaps|omit|cut)"
    r"|\b(?:output|logs?) (?:as[ -]is|whole|exactly|unmodified|untouched)\b|\b(?:show|print|give) me everything\b"
    r"|(?:salida|sortie|saída|registro|log) compl[eè]t|(?:vollständige|gesamte|ganze|komplette)\w* (?:ausgabe|log)"
    r"|完整的?(?:输出|日志)|полный (?:вывод|лог)",
    re.IGNORECASE,
)
_STANDING = re.compile(r"\b(?:always|never|from now on|going forward|every time)\b", re.IGNORECASE)


def source_of(command: str) -> Source:
    """`log` if every step builds, installs or tests; `data` if any step reads something out."""
    command = _COUNTER.sub("", _WINDOW.sub("", command[:MAX_COMMAND_CHARS]))
    if _READER.search(command) or len(command) == MAX_COMMAND_CHARS:
        return "data"
    steps = [words for step in _STEP_END.split(_QUOTED.sub("", command)) if (words := _words(step))]
    printing = [words for words in steps if not _SILENT.fullmatch(words[0])]
    return "log" if printing and all(map(_builds, printing)) else "unknown"


def wanted_whole(command: str, request: str, earlier_requests: Sequence[str] = ()) -> bool:
    standing = (earlier for earlier in earlier_requests if _STANDING.search(_ends(earlier)))
    return any(_WHOLE.search(_ends(text)) for text in (command, request, *standing))


def _words(step: str) -> list[str]:
    """The program and its first operands, without folders, options or variables."""
    words = (word for word in step.strip("( )").split() if word == "--test" or not _OPTION.search(word))
    return [word.rstrip("/").rpartition("/")[2] for word in words][:5]


def _builds(words: Sequence[str]) -> bool:
    for position, word in enumerate(words):
        if _BUILD_TOOL.fullmatch(word):
            return _is_build_target(words[position + 1 : position + 3])
        if _REPORT.search(word):
            return False
        if _BUILD_TASK.fullmatch(word) or (position and _SUBCOMMAND.fullmatch(word)):
            return True
        if "." in word.rstrip(".0123456789"):  # what follows a script is its own business
            return False
        if not _RUNNER.fullmatch(words[0]):
            return words[1:2] in (["build"], ["install"])
    return False


def _is_build_target(words: Sequence[str]) -> bool:
    """`make all` and `yarn run build` are; `make report` and `make run` are not."""
    if words and _RUNS_A_PROGRAM.match(words[0]):
        return any(map(_BUILD_TASK.fullmatch, words))
    return not any(map(_REPORT.search, words[:1]))


def _ends(text: str) -> str:
    """An instruction stands before or after what was pasted."""
    return text if len(text) < 8_000 else f"{text[:4_000]}\n{text[-4_000:]}"
