"""`switchyard scan-catalog`: hashes, findings and gaps for a tree of skills and MCP configs. It only reads."""

from __future__ import annotations

import hashlib
import json
import tempfile
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from attrs import Factory, define

from hermes_switchyard import Kit, UsageError

from .. import _hermes
from ..settings import Settings
from . import mcp

MAX_ENTRIES = 20_000
MAX_DEPTH = 32
MAX_FILE_BYTES = 2 * 2**20
MAX_BYTES = 32 * 2**20
MAX_LINE_CHARS = 4_000  # some of the scanner's patterns take time that grows faster than the line
MAX_FINDINGS = 10_000

_EXCLUDED = frozenset({".git", "node_modules", ".venv", "venv", "__pycache__"})

Scanner = Callable[[Path], Sequence[Any]]


def run(kit: Kit[Settings], options: Namespace) -> int:
    if not options.path.exists():
        raise UsageError(f"{options.path} does not exist")
    result = report(options.path, _hermes.scanner())
    print(json.dumps(result, indent=2))
    return int(result["status"] != "no_indicators_in_scanned_files")


def report(root: Path, scanner: Scanner | None) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as scratch:
        scan = _Scan(scanner, Path(scratch, "copy.txt"))
        if root.is_dir():
            scan.folder(root, "")
        else:
            scan.file(root, root.name)
    if scanner is None:
        scan.skip(".", "scanner_unavailable")
    clean = "incomplete" if scan.skipped else "no_indicators_in_scanned_files"
    return {
        "schema": "switchyard.catalog_scan.v1",
        "status": "review_required" if scan.findings else clean,
        "coverage_complete": not scan.skipped,
        "files": scan.files,
        "findings": scan.findings,
        "skipped": scan.skipped,
        "bytes_read": scan.bytes_read,
        "content_sha256": hashlib.sha256(json.dumps(scan.files).encode()).hexdigest(),
        "network": False,
        "executed": False,
    }


@define
class _Scan:
    scanner: Scanner | None
    copy: Path
    files: list[dict[str, Any]] = Factory(list)
    findings: list[dict[str, Any]] = Factory(list)
    skipped: list[dict[str, str]] = Factory(list)
    bytes_read: int = 0
    entries: int = 0

    def skip(self, name: str, reason: str) -> None:
        self.skipped.append({"path": name, "reason": reason})

    def folder(self, path: Path, prefix: str) -> None:
        try:
            children = sorted(path.iterdir())
        except OSError:
            return self.skip(prefix or ".", "unreadable_changed_or_unsupported")
        for child in children:
            name = prefix + child.name
            self.entries += 1
            if self.entries > MAX_ENTRIES:
                return self.skip(prefix or ".", "scan_budget")
            if child.is_symlink():
                self.skip(name, "symlink")
            elif not child.is_dir():
                self.file(child, name)
            elif child.name in _EXCLUDED:
                self.skip(name, "excluded_directory")
            elif name.count("/") >= MAX_DEPTH:
                self.skip(name, "directory_depth")
            else:
                self.folder(child, f"{name}/")
        return None

    def file(self, path: Path, name: str) -> None:
        try:
            if not path.is_file():  # reading a pipe would never end
                return self.skip(name, "unreadable_changed_or_unsupported")
            if path.stat().st_size > min(MAX_FILE_BYTES, MAX_BYTES - self.bytes_read):
                return self.skip(name, "scan_budget")
            content = path.read_bytes()
            self.bytes_read += len(content)
            self.files.append({"path": name, "sha256": hashlib.sha256(content).hexdigest(), "bytes": len(content)})
            text = content.decode("utf-8-sig")
        except OSError:
            return self.skip(name, "unreadable_changed_or_unsupported")
        except UnicodeDecodeError:
            return self.skip(name, "outside_text_scope")
        if "\0" in text:
            return self.skip(name, "outside_text_scope")
        room = MAX_FINDINGS - len(self.findings)
        found = [{"path": name, **finding} for finding in islice(self._review(text, path, name), room + 1)]
        if len(found) > room:
            self.skip(name, "finding_budget")
        self.findings += sorted(found, key=lambda finding: finding["line"])[:room]
        return None

    def _review(self, text: str, path: Path, name: str) -> Iterator[dict[str, Any]]:
        """Findings leave out the matched text, which may be a secret."""
        lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
        if max(map(len, lines)) > MAX_LINE_CHARS:
            self.skip(name, "long_line")
        if self.scanner:
            # A copy, so that what is scanned is what was hashed, and no file escapes by its extension.
            self.copy.write_text("\n".join(line[:MAX_LINE_CHARS] for line in lines), encoding="utf-8")
            for hit in self.scanner(self.copy):
                yield {"line": hit.line, "rule": hit.pattern_id, "severity": hit.severity, "category": hit.category}
        if (suffix := path.suffix.lower()) in mcp.PARSERS:
            for fault in mcp.faults(text, path.name, suffix):
                line = text.count("\n", 0, max(text.find(fault.server), 0)) + 1
                yield {"line": line, "rule": fault.rule, "severity": fault.severity, "category": "mcp"}
