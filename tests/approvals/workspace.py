"""Builds the home folder that workspace.toml describes."""

import os
import subprocess
import tomllib
from pathlib import Path

LONG_AGO = (1_600_000_000, 1_600_000_000)


def git(folder, *words):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    subprocess.run(["git", *identity, "-C", folder, *words], check=True, capture_output=True)


def write(folder, names, text):
    for name in names.split():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{text} {name}\n")
        os.utime(path, LONG_AGO)


def build(home):
    """Returns the project."""
    layout = tomllib.loads(Path(__file__).with_name("workspace.toml").read_text())
    project = home / "shop"
    write(project, layout["committed"], "committed")
    git(project, "init", "--initial-branch=main")
    git(project, "add", ".")
    (project / ".gitignore").write_text("\n".join(layout["gitignore"].split()))
    git(project, "add", ".gitignore")
    git(project, "commit", "-m", "Start")
    git(project, "branch", "fix/cart")
    for kind in ("modified", "untracked", "ignored"):
        write(project, layout[kind], kind)
    write(home, layout["home"], "#")
    return project
