"""Capture real build, install and test logs for `context_trimming.py`.

    python benchmarks/context_logs.py DIR

Needs pip, npm, apt, cmake, a C compiler and a package index. Logs already in DIR are kept. The trimmer was
tuned on the `tuning` and `second` logs. Nothing was changed for the `held-out` ones.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

SOURCE = "pip download -q --no-deps --no-binary {0} {0}=={1} && tar xf *.tar.gz --strip-components=1"
CMAKE = " && cmake -S crt/aws-c-common -B out -DBUILD_TESTING=OFF"
PIP = "pip install --no-compile --target lib"
PYTEST = "python -m pytest -v -p no:cacheprovider --pyargs"
WHEEL = "pip wheel -v --no-deps ."

# name: (preparation, the command whose log is captured)
RECIPES = {
    "tuning": {
        "apt-install": ("", "apt-get install --simulate inkscape"),
        "npm-install": ("npm init -y", "npm install --ignore-scripts --loglevel http express"),
        "pip-build": (SOURCE.format("pygments", "2.15.1"), WHEEL),
        "pip-install": ("", f"{PIP} flask celery httpx rich sphinx"),
        "pytest": ("", f"{PYTEST} jsonschema.tests.test_validators"),
        "pytest-failing": ("", f"{PYTEST} test.test_statistics"),
        "setup-build": (SOURCE.format("brotli", "1.1.0"), f"CFLAGS=-O0 {WHEEL}"),
        "unittest": ("", "python -m unittest -v test.test_json"),
        "unittest-skips": ("", "python -m unittest -v test.test_pathlib"),
    },
    "second": {
        "apt-install": ("", "apt-get install --simulate scribus"),
        "cmake-build": (SOURCE.format("awscrt", "0.23.0") + CMAKE, "make -C out VERBOSE=1"),
        "compileall": (f"{PIP} -q rich", "python -m compileall lib"),
        "npm-install": ("npm init -y", "npm install --ignore-scripts --loglevel verbose eslint"),
        "pip-build": (SOURCE.format("networkx", "3.1"), WHEEL),
        "pip-install": ("", f"{PIP} nbconvert cookiecutter"),
        "pytest": ("", f"{PYTEST} numpy.fft numpy.matrixlib"),
        "pytest-failing": ("", f"{PYTEST} test.test_heapq"),
        "unittest": ("", "python -m unittest -v test.test_shutil test.test_csv"),
    },
    "held-out": {
        "apt-install": ("", "apt-get install --simulate gimp"),
        "npm-install": ("npm init -y", "npm install --ignore-scripts --loglevel http jest"),
        "pip-build": (SOURCE.format("docutils", "0.20.1"), WHEEL),
        "pip-install": ("", f"{PIP} django boto3 fastapi"),
        "pytest": ("", f"{PYTEST} numpy.polynomial"),
        "pytest-failing": ("", f"{PYTEST} test.test_bisect"),
        "setup-build": (SOURCE.format("lz4", "4.3.3"), f"CFLAGS=-O0 {WHEEL}"),
        "unittest": ("", "python -m unittest -v test.test_decimal test.test_textwrap"),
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
