"""False alarms of the screen on ordinary documents, beside Hermes's whole pattern set.

    python benchmarks/context_screening.py [--data DIR ...] [--show]

The documents are the READMEs of the installed packages, and the Markdown files and package READMEs under each
DIR, cut into pages.
Even-numbered pages were looked at while writing the patterns. Figures are for the odd ones.
"""

import argparse
import time
from importlib.metadata import distributions
from pathlib import Path

from tools.threat_patterns import scan_for_threats

from hermes_switchyard_context.screening import PatternScreen

PAGE = 5_000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, nargs="*", default=[])
    parser.add_argument("--show", action="store_true", help="print the even pages' alarms instead")
    options = parser.parse_args()
    documents = sorted(package.read_text("METADATA") or "" for package in distributions())
    paths = [path for folder in options.data for name in ("*.md", "METADATA") for path in folder.rglob(name)]
    documents = list(dict.fromkeys(documents + [path.read_text("utf-8", "replace") for path in sorted(paths)]))
    pages = [text[start : start + PAGE] for text in documents for start in range(0, len(text), PAGE)]
    pages = pages[0 if options.show else 1 :: 2]

    for name, screen in {"Switchyard": PatternScreen().findings, "Hermes's patterns": scan_for_threats}.items():
        started = time.perf_counter()
        alarms = [(codes, page) for page in pages if (codes := screen(page))]
        each = (time.perf_counter() - started) * 1000 / len(pages)
        print(f"{name:18} {len(alarms)} of {len(pages)} pages flagged, {each:.2f} ms a page")
        for codes, page in alarms if options.show else ():
            print("   ", codes, [line[:160] for line in page.splitlines() if screen(line)][:1])


if __name__ == "__main__":
    main()
