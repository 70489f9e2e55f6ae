"""`switchyard uninstall`: list what will be done, ask, and do it."""

from __future__ import annotations

import importlib.metadata
import json
import shlex
import shutil
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from ..storage import StorageError, dig
from . import PLUGIN_ID, config_edits, data_folder, enabling, loans, spare_settings

_OUR_PROVIDER = "switchyard-approvals"
_AUTH_SECTIONS = ("credential_pool", "providers")
_FEATURES_GROUP = "hermes_switchyard.features"


class Step(NamedTuple):
    lines: list[str]
    do: Callable[[], object]


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--yes", "-y", action="store_true", help="do not ask first")
    parser.add_argument("--purge", action="store_true", help="also delete the receipts and what was learned")


def run(home: Path, args: Namespace, forget_provider: Callable[[str], object]) -> int:
    """`forget_provider` takes one provider out of `auth.json`, under Hermes's lock."""
    try:
        config = config_edits.load(home)
        steps = [
            *_config_steps(home, config),
            *_auth_steps(home, forget_provider),
            *(() if args.purge else _spare_steps(home, config)),
            *_folder_steps(data_folder(home), purge=args.purge),
        ]
        if steps:
            _tell(f"In {home}, this will:", [line for step in steps for line in step.lines])
        _tell("It leaves:", list(_left(home, config, purge=args.purge)))
        if steps and not (args.yes or _agreed()):
            print("Nothing was changed.")
            return 1
        for step in steps:
            step.do()
    except (StorageError, OSError) as error:
        print(f"Uninstalling stopped: {error}", file=sys.stderr)
        print(f"To try again, run `hermes plugins enable {PLUGIN_ID}` first if it is disabled.", file=sys.stderr)
        return 1
    print("Done. Restart any running Hermes or gateway." if steps else "There is nothing to undo.")
    for line in _last_steps(home):
        print(line)
    return 0


def _tell(heading: str, lines: list[str]) -> None:
    print(heading, *(f"  - {line}" for line in lines), sep="\n", end="\n\n", flush=True)


def _agreed() -> bool:
    try:
        return input("Go ahead? [y/N] ").strip().lower() in ("y", "yes")
    except EOFError:
        print("\nThere is nobody to ask: add --yes.")
        return False


def _config_steps(home: Path, config: Mapping[str, Any]) -> Iterator[Step]:
    """One write, so that a running Hermes never sees its settings back with the plugin on, and borrows them again."""
    returned, after = loans.move(loans.read(home, config), config, acting=set())
    changes: dict[tuple[str, ...], object] = {loans.keys(path): value for path, value in returned.items()}
    lines = [f"put Hermes's {path} back to {after[path].as_before()}" for path in returned]
    if enabling.is_enabled(config):
        changes |= enabling.changes(config, enable=False)
        lines.insert(0, "disable the plugin")

    def save() -> None:
        config_edits.update(home, changes)
        if returned:
            loans.record(home, after)

    if changes:
        yield Step(lines, save)


def _auth_steps(home: Path, forget_provider: Callable[[str], object]) -> Iterator[Step]:
    try:
        store = json.loads((home / "auth.json").read_bytes())
    except (OSError, ValueError):
        return  # Hermes would take a damaged file for an empty one
    if any(dig(store, (section, _OUR_PROVIDER)) is not None for section in _AUTH_SECTIONS):
        yield Step([f"take {_OUR_PROVIDER} out of auth.json"], partial(forget_provider, _OUR_PROVIDER))


def _spare_steps(home: Path, config: Mapping[str, Any]) -> Iterator[Step]:
    if spare_settings.is_stale(home, config):
        line = "keep a copy of your Switchyard settings, which `setup` puts back if they are gone"
        yield Step([line], partial(spare_settings.keep, home, config))


def _folder_steps(data: Path, *, purge: bool) -> Iterator[Step]:
    yield from _deletion(data / "packages", "the packages that setup built")
    if purge:
        yield from _deletion(data, "the receipts and what was learned")


def _deletion(folder: Path, what: str) -> Iterator[Step]:
    """No link is followed: what it points to may be someone else's."""
    if folder.is_symlink():
        yield Step([f"remove the link {folder}. Delete {what} yourself, in {folder.resolve()}"], folder.unlink)
    elif folder.is_dir():
        yield Step([f"delete {what}: {folder}"], partial(shutil.rmtree, folder))


def _left(home: Path, config: Mapping[str, Any], *, purge: bool) -> Iterator[str]:
    if not purge:
        yield f"the receipts and what was learned (--purge deletes them): {data_folder(home)}"
    yield "your Switchyard settings in config.yaml, and any key in .env"
    yield "downloaded models and browsers, in caches that other programs share"
    for path, value in loans.set_by_hand(home, config).items():
        yield f"Hermes's {path}: {value}, which you set yourself. To undo it: hermes config unset {path}"


def _last_steps(home: Path) -> Iterator[str]:
    if (home / "plugins" / PLUGIN_ID).exists():
        yield "To delete the plugin's own files too (Hermes 0.22 deletes its settings with them):"
        yield f"  hermes plugins remove {PLUGIN_ID}"
    if names := _installed_by_pip():
        python = shlex.quote(sys.executable)
        uninstall = f"{python} -m pip uninstall" if find_spec("pip") else f"uv pip uninstall --python {python}"
        yield "To delete the packages that you installed, which all profiles share:"
        yield f"  {uninstall} {' '.join(names)}"
    yield f"To come back: hermes plugins enable {PLUGIN_ID}, then hermes switchyard setup"


def _installed_by_pip() -> list[str]:
    """Those that `setup` built are on the path too, in a folder of `packages`."""
    path = [entry for entry in sys.path if Path(entry).parts[-3:-1] != (PLUGIN_ID, "packages")]
    ours = (PLUGIN_ID, f"{PLUGIN_ID}-kernel")
    found = importlib.metadata.distributions(path=path)
    return sorted({d.name for d in found if d.name in ours or d.entry_points.select(group=_FEATURES_GROUP)})
