"""Build the word lists of `egress/dictionary.py`: `python training/words/build.py SCOWL CATALOG...`.

SCOWL is the folder of Kevin Atkinson's word lists, as Debian's `scowl` 2020.12.07 installs it. Technical words are
those that many documents use: the modules of Python and Hermes, and the skills in each CATALOG, one a line.
"""

import calendar
import re
import sys
import sysconfig
from collections import Counter
from pathlib import Path

import agent
import hermes_cli
import tools
from tools.skills_guard import scan_file

from hermes_switchyard.egress.dictionary import FOLDER, LONGER_THAN_WORDS, stem

SPELLINGS = ("english", "american", "british")
COMMON_SIZES, KNOWN_SIZES = (10, 20), (35, 40, 50)
COMMON_IN, KNOWN_IN = 15, 3  # documents
# What pages and windows call their controls, which computer use must be able to say.
CONTROLS = """checkbox clickable combo combobox datepicker dropdown gridcell hyperlink listbox menubar menuitem
    popup scrollbar searchbox sidebar slider spinbutton spinner submenu textarea textbox toggle toolbar tooltip treeitem
    multiline unchecked username widget"""


def dictionary(scowl, sizes, *kinds):
    paths = (scowl / f"{spelling}-{kind}.{size}" for spelling in SPELLINGS for kind in kinds for size in sizes)
    words = (word.lower() for path in paths if path.exists() for word in path.read_text("utf-8").split())
    return {word for word in words if re.fullmatch("[a-z]+", word)}


def documents(catalogs):
    library = Path(sysconfig.get_path("stdlib"))
    modules = [path for path in library.rglob("*.py") if not re.search("test|site-packages", str(path))]
    modules += (path for package in (agent, hermes_cli, tools) for path in Path(package.__path__[0]).rglob("*.py"))
    yield from (path.read_text("utf-8") for path in modules)
    for catalog in catalogs:
        yield from Path(catalog).read_text("utf-8").replace("\\n", " ").splitlines()


def stems(words, shortest):
    return {stem(word) for word in words if shortest <= len(word) < LONGER_THAN_WORDS}


def write(path, words):
    path.write_text("\n".join(sorted(words)) + "\n", "utf-8")


if __name__ == "__main__":
    scowl, counts = Path(sys.argv[1]), Counter()
    for document in documents(sys.argv[2:]):
        counts.update(set(re.findall(r"\b[a-z]+\b", document.lower())))
    common = dictionary(scowl, COMMON_SIZES, "words") | {word for word, count in counts.items() if count >= COMMON_IN}
    common |= {name.lower() for name in (*calendar.day_name, *calendar.month_name, *CONTROLS.split())}
    known = dictionary(scowl, COMMON_SIZES + KNOWN_SIZES, "words", "upper")
    known |= {word for word, count in counts.items() if count >= KNOWN_IN}
    lists = {"common": stems(common, 3), "known": stems(known, 4) - stems(common, 3)}
    for name, listed in lists.items():
        path = FOLDER / f"{name}.txt"
        write(path, listed)
        # Hermes's install scanner objects to the names of a few commands. They are left out, and so count as unknown.
        write(path, listed - {finding.match for finding in scan_file(path)})
        print(name, len(listed))
