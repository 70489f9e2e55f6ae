"""The arguments of `eval routing`, `lint-skills` and `scan-catalog`. Their work is imported only when they run."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from functools import partial
from importlib import import_module
from pathlib import Path

from hermes_switchyard import Command, Kit

from .settings import Settings


def commands(kit: Kit[Settings]) -> list[Command]:
    return [
        Command("eval routing", "Score the device's routing on labelled requests", partial(_run, "score", kit), _eval),
        Command("lint-skills", "Find skill descriptions that routing would confuse", partial(_run, "lint", kit), _lint),
        Command("scan-catalog", "Review skill packages and MCP configs offline", partial(_run, "scan", kit), _scan),
    ]


def _run(check: str, kit: Kit[Settings], options: Namespace) -> int:
    return int(import_module(f".checks.{check}", __package__).run(kit, options))


def _eval(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file", type=Path, help='JSONL of {"text": ..., "skills": [...]}; [] means that none should load'
    )
    _catalog(parser)
    parser.add_argument("--lexical", action="store_true", help="score without the embedder")
    parser.add_argument("--misses", action="store_true", help="list the rows that went wrong")


def _lint(parser: ArgumentParser) -> None:
    _catalog(parser)
    parser.add_argument("--style", action="store_true", help="check length and wording too")
    parser.add_argument("--limit", type=int, default=20, metavar="N", help="how many findings to print (default: 20)")
    parser.add_argument("--all", action="store_true", help="print every finding")
    parser.add_argument("--fail-on", choices=("warning", "error"), help="exit with 2 on a finding at least this severe")


def _scan(parser: ArgumentParser) -> None:
    parser.add_argument("path", type=Path, help="a folder or a file")
    parser.add_argument("--json", action="store_true", help="the report is always JSON")


def _catalog(parser: ArgumentParser) -> None:
    what = "a folder of skills, or JSONL of {name, description, tags, body} (default: your own skills)"
    parser.add_argument("--skills", "--catalog", type=lambda text: Path(text).expanduser(), metavar="PATH", help=what)
    parser.add_argument("--json", action="store_true")
