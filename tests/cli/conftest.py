import json
import os
from types import SimpleNamespace
from unittest import mock

import pytest

from hermes_switchyard import cli
from hermes_switchyard.contract.receipt import Receipt
from hermes_switchyard.receipts.writer import Writer
from hermes_switchyard.runtime import profiles


class Output(SimpleNamespace):
    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def start(switchyard, monkeypatch):
    """A home whose only features are `modules`, which the command line finds too."""

    def start(settings=None, modules=None, **options):
        monkeypatch.setattr("hermes_switchyard.runtime.features.entry_points", lambda group: {})
        host = switchyard(None, settings, modules=modules, **options)
        monkeypatch.setattr(profiles, "Profiles", lambda: type(host.profiles)(None, modules))
        return host

    with mock.patch.dict(os.environ):  # commands load the profile's keys into it
        yield start


@pytest.fixture
def run(capsys):
    def run(*words):
        capsys.readouterr()
        try:
            code = cli.main([str(word) for word in words])
        except SystemExit as leaving:
            code = leaving.code
        out, err = capsys.readouterr()
        return Output(code=code, out=out, err=err)

    return run


@pytest.fixture
def record():
    """Write receipts as another process would."""

    def record(host, *receipts):
        writer = Writer(host.profile.folder)
        for fields in receipts:
            writer.write(Receipt(**{"feature": "kernel", "event": "e", "outcome": "o", "reason": "r", **fields}))
        assert writer.flush(timeout=60)

    return record
