"""What only a Hermes with an install scanner can check. `tox -e newer-hermes` runs these."""

from importlib.util import find_spec

collect_ignore_glob = [] if find_spec("tools.plugin_guard") else ["test_*.py"]
