"""The docs against the code. Run this file as a script to rewrite the settings tables."""

import json
import re
from pathlib import Path

import attrs
import pytest

from hermes_switchyard.contract.settings import KernelSettings, accepted
from hermes_switchyard.runtime.features import Configuration

ROOT = Path(__file__).parents[1]
SETTINGS_PAGE = ROOT / "docs/configuration.md"
TABLES_START = "## Kernel\n"
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]


def settings_tables():
    features = Configuration({}, {}).features.items()
    classes = {"Kernel": KernelSettings} | {
        f"[{name}](features/{name}.md)": f.manifest.settings for name, f in features
    }
    head = "| Setting | Default | Takes | Meaning |\n|---|---|---|---|\n"
    return "\n".join(f"## {title}\n\n{head}{''.join(rows(cls))}" for title, cls in classes.items() if cls)


def rows(cls):
    for field in attrs.fields(cls):
        cells = [f"`{field.name}`", f"`{json.dumps(field.default)}`", accepted(cls, field), field.metadata["help"]]
        yield f"| {' | '.join(cells)} |\n"


def test_the_settings_page_is_true_to_the_settings_classes():
    assert SETTINGS_PAGE.read_text(encoding="utf-8").endswith(settings_tables())


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


if __name__ == "__main__":
    introduction = SETTINGS_PAGE.read_text(encoding="utf-8").partition(TABLES_START)[0]
    SETTINGS_PAGE.write_text(introduction + settings_tables(), encoding="utf-8")
