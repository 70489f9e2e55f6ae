"""Capture real build, install and test logs for `context_trimming.py`.

    python benchmarks/context_logs.py DIR

Needs pip, npm, apt, cmake, a C compiler and a package index. Logs already in DIR are kept. The trimmer was
tuned on the `tuning` logs only; figures are reported on the `held-out` ones.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

SOURCE = "pip download -q --no-deps --no-binary {0} {0}=={1} && tar xf *.tar.gz --strip-components=1"

# name: (untimed preparation, the command whose log is captured)
RECIPES = {
    "tuning": {
        "pip-install": ("", "pip install --no-compile --target lib flask celery httpx rich sphinx"),
        "pip-build": (SOURCE.format("pygments", "2.15.1"), "pip wheel -v --no-deps ."),
        "npm-install": ("npm init -y", "npm install --ignore-scripts --loglevel http express"),
        "apt-install": ("", "apt-get install --simulate inkscape"),
        "pytest": ("", "python -m pytest -v -p no:cacheprovider --pyargs jsonschema.tests.test_validators"),
        "unittest": ("", "python -m unittest -v test.test_json"),
        "setup-build": (SOURCE.format("brotli", "1.1.0"), "CFLAGS=-O0 pip wheel -v --no-deps ."),
    },
    "held-out": {
        "pip-install": ("", "pip install --no-compile --target lib 'fastapi[standard]' alembic mkdocs"),
        "pip-build": (SOURCE.format("docutils", "0.20.1"), "pip wheel -v --no-deps ."),
        "npm-install": ("npm init -y", "npm install --ignore-scripts --loglevel verbose mocha"),
        "apt-install": ("", "apt-get install --simulate gimp"),
        "pytest": ("", "python -m pytest -v -p no:cacheprovider --pyargs numpy.polynomial"),
        "pytest-failing": ("", "python -m pytest -v -p no:cacheprovider --pyargs test.test_statistics"),
        "unittest": ("", "python -m unittest -v test.test_pathlib"),
        "cmake-build": (
            SOURCE.format("awscrt", "0.23.0") + " && cmake -S crt/aws-c-common -B out -DBUILD_TESTING=OFF",
            "make -C out",
        ),
        "compileall": ("pip install -q --no-compile --target lib pygments", "python -m compileall lib"),
    },
}


def capture(preparation: str, command: str) -> dict[str, object]:
    environment = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    with tempfile.TemporaryDirectory() as folder:
        options = {"shell": True, "cwd": folder, "env": environment, "stdout": subprocess.PIPE, "text": True}
        subprocess.run(preparation or "true", check=True, **options)
        done = subprocess.run(command, check=False, stderr=subprocess.STDOUT, **options)
    return {"command": command, "output": done.stdout.strip(), "exit_code": done.returncode}


if __name__ == "__main__":
    for split, recipes in RECIPES.items():
        for name, recipe in recipes.items():
            path = Path(sys.argv[1], split, f"{name}.json")
            if not path.exists():
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(json.dumps(capture(*recipe)))
                print(path, path.stat().st_size, "bytes", flush=True)
