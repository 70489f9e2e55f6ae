"""The first half of `setup`: installing the features. The kernel asks the questions."""

from __future__ import annotations

import json
import os
import subprocess
import sys
from argparse import Namespace
from pathlib import Path

from . import choices, installation, installer, package_manager
from .choices import Choices, Offer
from .installation import CHECKOUT, Installation

_HOSTED = 75  # any exit code that the kernel's `setup` has no other use for


def run(args: Namespace, *, outdated: bool) -> int:
    before, offers = installation.current(), choices.offers()
    earlier = choices.behind(before) if before else Choices("", None, list(offers), misfits=[])
    answer = args.features
    named = earlier.named if answer is None else choices.parse(answer, list(offers))
    wanted = [name for name in offers if named is None or name in named]
    waiting = [name for name in wanted if named is None and offers[name].needs_hosting]

    def install(features: list[str], misfits: list[str]) -> Installation:
        built = installer.install(features, _extras(args, before))
        misfits = [*misfits, *(name for name in features if name not in built.features)]
        Choices(built.folder, named, list(offers), misfits).save()
        installer.remove_all_but(built, before)  # a running gateway still uses the one from before
        return built

    present = before.features if before else []
    settled = [*present, *waiting, *(earlier.misfits if answer is None else ())]
    if before and not (outdated or args.extras) and set(present) <= set(wanted) <= set(settled):
        installed = before
        Choices(before.folder, named, list(offers), [name for name in earlier.misfits if name in wanted]).save()
    else:
        hosted = args.provider != "none" if args.provider else bool(waiting and before and _hosting_is_on(before))
        installed = install([name for name in wanted if hosted or name not in waiting], misfits=[])

    misfits = choices.behind(installed).misfits
    due = [name for name in waiting if name not in (*installed.features, *misfits)]
    _report(installed, {name: offer for name, offer in offers.items() if name not in earlier.offered}, before)

    words = ["--just-installed", ",".join(installed.features if answer else [])]
    words += ["--provider", args.provider] if args.provider else []
    words += ["--languages", args.languages] if args.languages else []
    words += ["--yes"] if args.yes else []
    words += ["--recommended"] if args.recommended else []
    words += ["--exit-if-hosted", str(_HOSTED)] if due else []
    if (code := _kernel(installed, "setup", *words).returncode) != _HOSTED:
        return code

    print(f"\nHosting is on, so {', '.join(due)} can be used too.")
    installed = install([name for name in wanted if name in (*installed.features, *due)], misfits)
    if set(due) - set(installed.features):
        _report(installed, {}, None)
    return _kernel(installed, "setup", "--just-installed", "", "--yes").returncode


def _extras(args: Namespace, before: Installation | None) -> list[str]:
    if not args.extras:
        return before.extras if before else []
    return [str(Path(s).absolute()) if Path(s).exists() else s for s in args.extras if s != "none"]


def _kernel(installed: Installation, *words: str, capture: bool = False) -> subprocess.CompletedProcess[bytes]:
    """In a new process, because this one may have imported packages that have been replaced."""
    sys.stdout.flush()
    path = os.pathsep.join([*package_manager.host_path(), str(installed.path)])
    command = [sys.executable, "-P", "-m", "hermes_switchyard.cli", *words]
    return subprocess.run(command, env={**os.environ, "PYTHONPATH": path}, capture_output=capture)


def _hosting_is_on(installed: Installation) -> bool:
    try:
        return bool(json.loads(_kernel(installed, "status", "--json", capture=True).stdout)["hosting"]["on"])
    except ValueError:  # these packages no longer run; the new ones are asked in their turn
        return False


def _report(installed: Installation, new: dict[str, Offer], before: Installation | None) -> None:
    left_out = choices.left_out(installed)
    lines = [f"Left out {name}: {reason}." for name, reason in left_out.items()]
    for name, offer in new.items():
        if name in installed.features:
            lines.append(f"New, and installed: {name}. {offer.description}.")
        elif name not in left_out:
            lines.append(f"New, but not on your list: {name}. {offer.description}. `--features` adds it.")
    if before and before.source != installation.fingerprint(before.features):
        lines.append(f"All that has changed is in {CHECKOUT / 'CHANGELOG.md'}")
    if lines:
        print(*lines, sep="\n")
