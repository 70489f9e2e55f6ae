"""From a git URL to a visible decision by each route, and what the plugin adds to Hermes's start.

    python benchmarks/install.py [--features effort,routing] [--cold]

It installs this repository's last commit beside a fresh Hermes, so it needs uv and a package index. With --cold the
package cache starts empty. Hermes itself reaches only loopback, so a model is used only if it was fetched before.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from importlib.metadata import version
from pathlib import Path

from hermes_switchyard.testing import FakeModel, Hermes

ROOT = Path(__file__).parents[1]


def uv(*arguments, env=None):
    return subprocess.check_output(["uv", "-q", *map(str, arguments)], text=True, env=env, cwd=ROOT.parent)


def new_hermes(folder, model, python, cache):
    hermes = Hermes(folder, model, python)
    hermes.configure(config={"plugins": {"enabled": []}})
    hermes.env.update({name: value for name, value in os.environ.items() if name.startswith(("UV_", "SSL_"))})
    hermes.env["UV_CACHE_DIR"] = str(cache or folder / "cache")
    hermes.run("plugins", "list")  # as for a user who has run Hermes before
    return hermes


def by_hermes(hermes, features):
    hermes.run("plugins", "install", ROOT.as_uri(), "--enable")
    hermes.run("switchyard", "setup", "--yes", "--features", ",".join(features))


def by_pip(hermes, features):
    folders = ["kernel", *(f"features/{name}" for name in features)]
    sources = (f"git+{ROOT.as_uri()}#subdirectory={folder}" for folder in folders)
    uv("pip", "install", "--no-sources", "--python", hermes.interpreter, *sources, env=hermes.env)
    hermes.run("plugins", "enable", "hermes-switchyard", "--no-allow-tool-override")


def cpu_ms(hermes):
    """Most commands that do not chat load no plugin at all. This one loads them."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    hermes.run("tools", "list")
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime) * 1000


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--features", default=",".join(sorted(path.name for path in ROOT.glob("features/*"))))
    parser.add_argument("--cold", action="store_true")
    args = parser.parse_args()
    cache = None if args.cold else uv("cache", "dir").strip()
    with tempfile.TemporaryDirectory() as scratch, FakeModel() as model:
        environment = Path(scratch, "environment")
        uv("venv", "--python", sys.executable, environment)
        uv("pip", "install", "--python", environment, f"hermes-agent=={version('hermes-agent')}")
        python = environment / "bin" / "python"
        without = new_hermes(Path(scratch, "without"), model, python, cache)
        for route in (by_hermes, by_pip):
            hermes = new_hermes(Path(scratch, route.__name__), model, python, cache)
            started = time.perf_counter()
            route(hermes, args.features.split(","))
            shown = hermes.run("switchyard", "try", "thanks").stdout
            assert "device" in shown, shown
            elapsed = time.perf_counter() - started
            loaded, plain = zip(*((cpu_ms(hermes), cpu_ms(without)) for _ in range(7)), strict=True)
            added = min(loaded) - min(plain)  # the least disturbed run of each
            print(f"{route.__name__:10} {elapsed:5.1f} s to a decision; `hermes tools list` +{added:.0f} ms of CPU")


if __name__ == "__main__":
    main()
