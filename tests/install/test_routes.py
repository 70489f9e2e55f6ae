"""Both ways of installing, from a git URL to a decision in real Hermes, outside the checkout."""

import json
import os
import shutil
import subprocess
import zipfile

import pytest

from hermes_switchyard.testing import Use

SETUP = "hermes switchyard setup"
PACKAGES = "plugin-data/hermes-switchyard/packages"


def status(hermes):
    done = hermes.run("switchyard", "status", "--json", "--check", check=False)
    assert done.stdout.startswith("{"), done.stdout + done.stderr
    report = json.loads(done.stdout)
    assert done.returncode == (report["status"] != "ready")
    return report


def effort_sent(hermes, message):
    hermes.chat(message)
    return hermes.model.requests[-1]["reasoning_effort"]


def test_hermes_own_route_from_install_through_update_to_a_new_python(plain_hermes, repository, uv):
    hermes = plain_hermes
    environment = uv("pip", "freeze", "--python", hermes.interpreter)
    assert SETUP in hermes.run("plugins", "install", repository.url, "--enable").stdout

    assert status(hermes)["problems"][0]["fix"] == SETUP
    assert "setup" in hermes.run("switchyard", "stats", check=False).stderr
    assert effort_sent(hermes, "thanks") == "high"

    assert hermes.run("switchyard", "setup", "--features", "efort", check=False).returncode == 2
    hermes.run("switchyard", "setup", "--features", "effort", "--yes")
    report = status(hermes)
    assert (report["status"], list(report["features"]), report["hosting"]["on"]) == ("ready", ["effort"], False)
    assert effort_sent(hermes, "thanks") != "high"
    assert json.loads(hermes.run("switchyard", "stats", "--json").stdout)["turns"] == 1
    assert uv("pip", "freeze", "--python", hermes.interpreter) == environment

    guide = repository.path / "kernel/src/hermes_switchyard/cli/guide.py"
    guide.write_text(guide.read_text().replace("See what it did", "See what is new"))
    repository.commit()
    hermes.run("plugins", "update", "hermes-switchyard")
    outdated = hermes.run("switchyard", "guide")
    assert "See what it did" in outdated.stdout
    assert SETUP in outdated.stderr
    theirs = shutil.copytree(repository.path / "examples" / "ask_first", hermes.cwd / "their feature")
    hermes.run("switchyard", "setup", "--yes", "--with", str(theirs))
    updated = hermes.run("switchyard", "guide")
    assert ("See what is new" in updated.stdout, updated.stderr) == (True, "")

    for options, answers in ((["--provider", "opencode"], "first-key\n"), ([], "\n\nopencode\nsecond-key\n")):
        hermes.run("switchyard", "setup", *options, stdin=answers)
        assert answers.split()[-1] in (hermes.path / ".env").read_text()

    theirs.rename(hermes.cwd / "elsewhere")
    os.utime(hermes.path / "plugins/hermes-switchyard/kernel/pyproject.toml")  # as another update would
    assert "The copy that was installed from it is kept" in hermes.run("switchyard", "setup", "--yes").stdout

    record = hermes.path / PACKAGES / "installation.json"
    record.write_text(json.dumps(json.loads(record.read_text()) | {"python": "3.10"}))
    report = status(hermes)
    assert {name: f["active"] for name, f in report["features"].items()} == {"ask_first": True, "effort": True}
    assert [("Python" in p["detail"], p["fix"]) for p in report["problems"]] == [(True, SETUP)]

    hermes.run("switchyard", "uninstall", "--yes", "--purge")
    assert not (hermes.path / PACKAGES).parent.exists()
    assert effort_sent(hermes, "thanks") == "high"


@pytest.fixture
def checkout(plain_hermes, repository):
    """The plugin as `hermes plugins install --enable` leaves it."""
    plain_hermes.configure()
    return shutil.copytree(repository.path, plain_hermes.path / "plugins" / "hermes-switchyard")


def test_without_uv_setup_installs_with_pip(plain_hermes, checkout):
    # Not through Hermes, whose Python may reach only loopback.
    install = "from bootstrap import installer; installer.install(['supervisor'], [])"
    no_uv = os.environ | {"PATH": str(plain_hermes.cwd)}
    done = subprocess.run([plain_hermes.interpreter, "-c", install], cwd=checkout, env=no_uv, capture_output=True)
    assert done.returncode == 0, done.stderr
    installers = (plain_hermes.path / PACKAGES).glob("build-*/hermes_switchyard_*.dist-info/INSTALLER")
    assert [file.read_text().strip() for file in installers] == ["pip", "pip"]
    report = status(plain_hermes)
    assert (report["status"], list(report["features"])) == ("ready", ["supervisor"])


def test_a_gate_stays_shut_while_the_kernel_cannot_load(plain_hermes, checkout, model):
    def touched(settings):
        plain_hermes.configure(settings={"consequential_tool_gate": True, **settings})
        model.script = [
            [Use("read_file", {"path": str(checkout / "LICENSE")}), Use("terminal", {"command": "touch x"})]
        ]
        plain_hermes.chat("go")
        return (plain_hermes.cwd / "x").exists()

    (packages := plain_hermes.path / PACKAGES).mkdir(parents=True)
    record = {"folder": "removed", "features": ["approvals"], "extras": [], "python": "3.10", "source": 0}
    (packages / "installation.json").write_text(json.dumps(record))
    assert not touched({})
    read, refused = (message["content"] for message in model.requests[-1]["messages"][-2:])
    assert "MIT License" in read
    assert SETUP in refused
    assert touched({"features": {"approvals": "shadow"}})


def test_a_failed_install_changes_nothing_and_says_so(plain_hermes, checkout):
    (checkout / "kernel" / "pyproject.toml").write_text("not toml")
    done = plain_hermes.run("switchyard", "setup", "--features", "effort", "--yes", check=False)
    assert done.returncode == 1
    assert "the install failed" in done.stderr
    assert not list((plain_hermes.path / PACKAGES).glob("build-*"))


@pytest.fixture
def pip_install(plain_python, uv):
    def installed():
        return {package["name"] for package in json.loads(uv("pip", "list", "--format=json", "-p", plain_python))}

    def install(*sources):
        uv("pip", "install", "--python", plain_python, *sources)
        return installed() - before

    before = installed()
    yield install
    if added := installed() - before:
        uv("pip", "uninstall", "--python", plain_python, *added)


def test_pip_route_from_git_brings_only_what_effort_needs(plain_hermes, repository, pip_install):
    sources = (f"git+{repository.url}#subdirectory={folder}" for folder in ("kernel", "features/effort"))
    added = pip_install("--no-sources", *sources)
    assert {name for name in added if "switchyard" in name} == {"hermes-switchyard-kernel", "hermes-switchyard-effort"}
    assert not added & {"playwright", "onnxruntime"}
    plain_hermes.run("plugins", "enable", "hermes-switchyard", "--no-allow-tool-override")
    assert status(plain_hermes)["status"] == "ready"
    assert effort_sent(plain_hermes, "thanks") != "high"


def test_wheels_carry_the_licence_and_a_misfit_is_explained(plain_hermes, repository, pip_install, uv, tmp_path):
    project = repository.path / "features/effort/pyproject.toml"
    project.write_text(project.read_text().replace(">=0.1,<0.2", ">=9"))
    for folder in ("kernel", "features/effort"):
        uv("build", "--wheel", "--no-sources", "--out-dir", tmp_path / "dist", repository.path / folder)
    effort, kernel = sorted((tmp_path / "dist").glob("*.whl"))
    for wheel in (effort, kernel):
        assert any(name.endswith("licenses/LICENSE") for name in zipfile.ZipFile(wheel).namelist())
    pip_install(kernel)
    pip_install("--no-deps", effort)
    plain_hermes.configure()
    (problem,) = status(plain_hermes)["problems"]
    assert "needs hermes-switchyard-kernel>=9" in problem["detail"]
