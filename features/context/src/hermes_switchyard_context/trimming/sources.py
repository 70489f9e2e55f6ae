"""Whether a command's output is a log at all, and whether anyone asked for it whole."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Literal

from hermes_switchyard.shell import Step, parse

Source = Literal["log", "data", "unknown"]

_SILENT = {"", "export", "set", "source", ".", "mkdir", "rm", "cp", "mv", "chmod", "touch", "sleep", "echo", "printf"}
_SILENT |= {"true", "exit", "test", "[", "seq", "pushd", "popd"}
_WINDOWS = {"head", "tail", "tee", "cat"}  # behind a pipe, they only choose which part of a log to show
_INSTALLS = {"install", "reinstall", "uninstall", "ci", "add", "sync", "update", "upgrade", "wheel", "download"}
_INSTALLS |= {"restore", "fetch", "pull", "clone"}
_DETAIL_FLAGS = {"--verbose", "-vv", "-vvv", "--dry-run", "--dryrun", "--just-print", "--debug", "--json", "--diff"}
_DETAIL_FLAGS |= {"--nocapture", "--no-capture", "--capture", "--show-output", "--collect-only", "--co", "--list"}
_DETAIL_FLAGS_BY_PROGRAM = {"pytest": ("-s", "-rA", "-rP"), "make": ("-n",), "ninja": ("-n",), "gcc": ("-E",)}
_SCRIPTS = (".py", ".js", ".ts", ".rb")
_OPENS_A_FILE = re.compile(r"\b(?:open|read_text|readFileSync)\(")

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
    """`log` if every step that prints builds, installs or tests; `data` if any of them reads something out."""
    parsed = parse(command)
    printing = [step for step in parsed.steps if step.program not in _SILENT and not _is_window(step)]
    if parsed.problem or any(map(_reads_out, printing)):
        return "data"
    return "log" if printing and all(map(_keeps_a_log, printing)) else "unknown"


def wanted_whole(command: str, request: str, earlier_requests: Sequence[str] = ()) -> bool:
    standing = (earlier for earlier in earlier_requests if _STANDING.search(_ends(earlier)))
    asked = any(_WHOLE.search(_ends(text)) for text in (command, request, *standing))
    return asked or any(map(_asks_for_detail, parse(command).steps))


def _is_window(step: Step) -> bool:
    return step.program in _WINDOWS and not step.reads


def _reads_out(step: Step) -> bool:
    return step.effect == "reads" or any(_OPENS_A_FILE.search(code.text) for code in step.code)


def _keeps_a_log(step: Step) -> bool:
    if step.program.endswith(_SCRIPTS):  # `check_balances.py` may print anything
        return False
    installs = "script" not in step.actions and not _INSTALLS.isdisjoint(step.options.operands[:2])
    return installs or step.check is not None


def _asks_for_detail(step: Step) -> bool:
    flags = (*_DETAIL_FLAGS, *_DETAIL_FLAGS_BY_PROGRAM.get(step.program, ()))
    # A task runner passes on what follows `--`, which makes operands of its flags.
    return step.options.has(*flags) or any(word in flags for word in step.arguments)


def _ends(text: str) -> str:
    """An instruction stands before or after what was pasted."""
    return text if len(text) < 8_000 else f"{text[:4_000]}\n{text[-4_000:]}"
