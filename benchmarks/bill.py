"""The bill on recorded conversations, behind Hermes's 174 stock skills.

    python benchmarks/bill.py --data DATA [--split tune] [--rules anthropic] [--together] [--features prefix,context]

Within each file of DATA/sessions, the conversations at even positions are `tune` and the others `held-out`. The other
options are those of `switchyard bill --replay`.
"""

import argparse
import tempfile
from contextlib import closing
from pathlib import Path

import yaml
from common import read_jsonl

from hermes_switchyard.testing import Host
from hermes_switchyard_bill.replay import command, files

SPLITS = {"tune": slice(0, None, 2), "held-out": slice(1, None, 2), "all": slice(None)}


def recordings(data, split):
    return [found for file in sorted(data.glob("sessions/*.jsonl*")) for found in files.read(file)[SPLITS[split]]]


def install_stock_skills(path, data):
    """Where and as Hermes installs them."""
    catalog = read_jsonl(data / "routing/hermes/catalog.jsonl")
    for skill in catalog:
        folder = path / "skills" / skill["category"] / skill["name"]
        if not folder.exists():
            folder.mkdir(parents=True)
            head = {"name": skill["name"], "description": skill["description"]}
            head["metadata"] = {"hermes": {"tags": skill["tags"]}}
            text = f"---\n{yaml.safe_dump(head, allow_unicode=True)}---\n\n{skill['body']}\n"
            (folder / "SKILL.md").write_text(text, encoding="utf-8")
    (path / "skills" / ".bundled_manifest").write_text("".join(f"{skill['name']}:0\n" for skill in catalog))


def stock_profile(path, data):
    """A home with the stock skills, and their index built as `setup` builds it."""
    install_stock_skills(path, data)
    with closing(Host(path)) as host:
        host.configure()
        host.start()
        host.warm_up()
    return path


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--split", choices=SPLITS, default="tune")
    parser.add_argument("--home", type=Path, help="keep the profile here, so that its skills are embedded only once")
    parser.add_argument("--json", action="store_true")
    command.add_choices(parser)
    args = parser.parse_args()
    args.rules = args.rules or ["all"]
    with tempfile.TemporaryDirectory() as folder:
        home = stock_profile((args.home or Path(folder)).absolute(), args.data)
        command.report(recordings(args.data, args.split), home, {}, args)


if __name__ == "__main__":
    main()
