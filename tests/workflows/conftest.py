from textwrap import dedent

import pytest

from hermes_switchyard_workflows.loading import load


@pytest.fixture
def loaded(tmp_path):
    """Loads a workflow from its text, with `variables` as the environment."""

    def loaded(text, **variables):
        path = tmp_path / "flow.yaml"
        path.write_bytes(text if isinstance(text, bytes) else dedent(text).lstrip("\n").encode())
        return load(path, variables.get, lambda: ["file", "web", "terminal"])

    return loaded
