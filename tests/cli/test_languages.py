"""`setup --languages`."""

import io
from types import SimpleNamespace

import yaml
from attrs import frozen

from hermes_switchyard import Feature, setting
from hermes_switchyard.contract.settings import SETTINGS_PATH
from hermes_switchyard.storage import dig


@frozen
class Settings:
    languages: str = setting("auto", "")


MODULES = {"reader": SimpleNamespace(feature=Feature(settings=Settings))}


def saved(host):
    return dig(yaml.safe_load((host.profile.home / "config.yaml").read_text()), (*SETTINGS_PATH, "languages"))


def test_the_choice_is_saved_and_a_later_setup_leaves_it(start, run):
    host = start(modules=MODULES)
    assert run("setup", "--yes", "--languages", "all").code == 0
    assert run("setup", "--yes").code == 0
    assert saved(host) == "all"


def test_customising_asks(start, run, monkeypatch):
    host = start(modules=MODULES)
    monkeypatch.setattr("sys.stdin", io.StringIO("customise\n\n\nen\n"))
    assert run("setup").code == 0
    assert saved(host) == "en"


def test_it_says_so_if_no_feature_would_use_it(start, run):
    host = start(modules={})
    assert "--languages was ignored" in run("setup", "--yes", "--languages", "all").err
    assert saved(host) is None
