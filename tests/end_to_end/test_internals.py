"""The table of Hermes's internals holds on the Hermes that is installed."""

import json

_IMPORT_EACH = """
from hermes_switchyard import hermes
from hermes_switchyard.runtime.profiles import Profiles
tables = [feature.manifest.internals for feature in Profiles().serving().configuration.features.values()]
rows = [row for table in (hermes.INTERNALS, *tables) for row in table if not row.attribute]
print(json.dumps([str(row) for row in rows if row.find() is None and not row.optional]))
"""


def test_this_hermes_has_every_internal_that_is_relied_on(hermes):
    hermes.configure(None)
    rows = json.loads(hermes.run("switchyard", "status", "--json").stdout)["hermes_internals"]
    assert {row["used_by"] for row in rows} >= {"kernel", "computer_use", "decisions", "workflows"}
    assert [row["name"] for row in rows if not (row["present"] or row["optional"])] == []
    assert json.loads(hermes.python(_IMPORT_EACH).splitlines()[-1]) == []
