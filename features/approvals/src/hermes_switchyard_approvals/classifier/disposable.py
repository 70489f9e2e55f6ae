"""Whether files can be made again. A name only suggests it: git, and what stands beside them, have to agree."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from ..evidence import Site
from ..evidence.memory import is_within, lineage
from ..evidence.repository import Repository
from ..evidence.site import repository_of

# Only a tool gives these names, and it makes them again.
_TOOLS_OWN = re.compile(
    r"""node_modules | bower_components | __pycache__ | htmlcov | .+\.egg-info | cmake-build-.+ | CMakeFiles
    | DerivedData | playwright-report | storybook-static | \.?venv
    | \.(?:(?:pytest|mypy|ruff|parcel|sass)[_-]cache|tox|nox|eggs|next|nuxt|turbo|vite|svelte-kit|angular|nyc_output
         |hypothesis|dart_tool|docusaurus|astro|stack-work|eslintcache|coverage(?:\..+)?)
    | .*\.(?:py[co]|py\[co\w*\]|tsbuildinfo|gcda|gcno|DS_Store) | Thumbs\.db | CMakeCache\.txt""",
    re.VERBOSE,
)
# People give these names too.
_OUTPUT_FOLDER = re.compile(
    r"[._]?build|dist|target|obj|coverage|generated|_?site|\.(?:output|cache|gradle|expo)|Pods|vendor|test-results"
)
# Beside other build files, `out` is as often the results of an experiment.
_BUILT_ONLY_BY = {
    "out": re.compile(r"package\.json|build\.gradle(?:\.kts)?"),
    "bin": re.compile(r"go\.mod|.+\.[cf]sproj"),
}
_OUTPUT_FILE = re.compile(r".+\.(?:o|obj|a|so|class|aux|prof|log|pid|tmp)|(?:a|nohup)\.out|coverage\.(?:xml|json|out)")
_USUAL_OUTPUT = re.compile(r"(?:build|dist|target|coverage)(?:/|$)|[^/]*\.(?:o|class)$")
_BUILD_FILE = re.compile(
    r"""package\.json | pyproject\.toml | setup\.(?:py|cfg) | (?:GNUm|[Mm])akefile | CMakeLists\.txt | meson\.build
    | Cargo\.toml | go\.mod | pom\.xml | build\.(?:gradle(?:\.kts)?|sbt|zig|xml) | .+\.(?:[cf]sproj|sln|cabal)
    | mix\.exs | composer\.json | Gemfile | Podfile | Package\.swift | pubspec\.yaml | mkdocs\.yml | deno\.jsonc?""",
    re.VERBOSE,
)
_OF_AN_ENVIRONMENT = {"bin", "scripts", "include", "lib", "lib64", "share", "etc", "pyvenv.cfg", ".gitignore", ".lock"}
_TEMPORARY = re.compile(r"(?:/private)?(?:(?:/var)?/tmp|/var/folders/[^/]+/[^/]+/T)/[^*\0]|/dev/shm/[^*\0]")
_CACHES = re.compile(r"~/(?:\.cache|\.npm|\.m2/repository|\.cargo/registry|Library/Caches)(?:/|$)")


def sounds_disposable(path: str) -> bool:
    """By name alone, which is enough to spare a prompt where no look is possible, and never enough to clear."""
    if _TEMPORARY.match(path) or _CACHES.match(path) or _USUAL_OUTPUT.match(path):
        return True
    return any(map(_TOOLS_OWN.fullmatch, path.split("/")))


def is_a_guess(path: str, found: Sequence[str], site: Site) -> bool:
    """It looks like a cache, or like the output of the build file beside it, and there is no git to ask."""
    if _CACHES.match("~" + path.removeprefix(site.home)):
        return True
    usual = (_USUAL_OUTPUT.match(posixpath.relpath(match, site.project)) for match in found)
    return all(usual) and repository_of(path) is None and all(_is_named_as_output(match, site) for match in found)


def is_temporary(path: str, site: Site) -> bool:
    """A project or a home may itself be under `/tmp`."""
    kept = [site.project, site.home] if site.project else []
    if any(is_within(path, folder) or is_within(folder, path) for folder in kept if folder != "/"):
        return False
    return bool(_TEMPORARY.match(path)) and not (site.is_local and repository_of(path))


def are_generated(paths: Sequence[str], site: Site) -> bool:
    """Whether a build makes each of these resolved paths, and git tracks nothing in them."""
    by_repository: dict[str | None, list[str]] = defaultdict(list)
    for path in paths:
        site.check()
        if not (_is_a_tools_own(path, site) or _is_named_as_output(path, site)):
            return False
        by_repository[repository_of(path)].append(path)
    for root, members in by_repository.items():
        doubtful = [path for path in members if not _is_a_tools_own(path, site)]
        if root is None:
            if doubtful:
                return False
        elif root in members or _is_kept(Repository(root, site), members, doubtful):
            return False
    return True


def _is_kept(repository: Repository, paths: Sequence[str], doubtful: Sequence[str]) -> bool:
    if repository.tracked(paths):
        return True
    return bool(doubtful) and not repository.ignored(doubtful).issuperset(doubtful)


def _inner_lineage(path: str, site: Site) -> list[str]:
    """The project may itself be in a folder called `build`."""
    return [folder for folder in lineage(path) if not is_within(site.project or "/", folder)]


def _is_a_tools_own(path: str, site: Site) -> bool:
    for folder in _inner_lineage(path, site):
        name = posixpath.basename(folder)
        if _TOOLS_OWN.fullmatch(name) and not name.endswith("venv"):
            return True
        # The marks by which a virtual environment and a cache declare themselves.
        if any(Path(folder, mark).is_file() for mark in ("pyvenv.cfg", "CACHEDIR.TAG")):
            return _holds_no_project(folder)
    return False


def _holds_no_project(folder: str) -> bool:
    """`python -m venv .` leaves its mark among the user's files."""
    names = {child.name.lower() for child in Path(folder).iterdir()}
    return "cachedir.tag" in names or names <= _OF_AN_ENVIRONMENT


def _is_named_as_output(path: str, site: Site) -> bool:
    if not site.in_project(path):
        return False
    if _OUTPUT_FILE.fullmatch(posixpath.basename(path)) and Path(path).is_file():
        return True
    return any(_is_built_here(Path(folder)) for folder in _inner_lineage(path, site))


def _is_built_here(folder: Path) -> bool:
    build_file = _BUILD_FILE if _OUTPUT_FOLDER.fullmatch(folder.name) else _BUILT_ONLY_BY.get(folder.name)
    return build_file is not None and any(build_file.fullmatch(sibling.name) for sibling in folder.parent.iterdir())
