"""What Switchyard puts in a profile, and taking it out again.

`uninstall` must work when the kernel's libraries do not, so this package imports only `storage`, the standard library
and ruamel.yaml, which Hermes has. The bootstrap loads it straight from the checkout.
"""

from pathlib import Path

PLUGIN_ID = "hermes-switchyard"
SETTINGS_PATH = ("plugins", "entries", PLUGIN_ID, "settings")


def data_folder(home: Path) -> Path:
    return home / "plugin-data" / PLUGIN_ID
