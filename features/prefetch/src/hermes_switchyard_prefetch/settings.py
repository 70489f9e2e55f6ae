from __future__ import annotations

import os
from pathlib import Path

from attrs import frozen

from hermes_switchyard import setting


@frozen
class Settings:
    evidence_finder_enabled: bool = setting(False, "Attach the answering passage when a look-up names a file.")
    evidence_finder_root: str = setting(
        "",
        "The absolute folder whose files may be read; nothing outside it is. `project` is the folder that Hermes is"
        " working in, for the local user only.",
    )

    @property
    def follows_project(self) -> bool:
        return self.evidence_finder_root == "project"

    def root(self) -> Path | None:
        root = os.path.expanduser(self.evidence_finder_root)  # noqa: PTH111 - a Path raises for an unknown user
        return Path(root) if os.path.isabs(root) and os.path.isdir(root) else None  # noqa: PTH112, PTH117
