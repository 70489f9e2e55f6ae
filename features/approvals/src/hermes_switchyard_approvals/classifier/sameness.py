"""The action and the target of a step, however it is spelt, so that allowing one spelling covers the others."""

from __future__ import annotations

import re
from contextlib import suppress

from hermes_switchyard.shell import Step, is_literal
from hermes_switchyard.shell.words import UNKNOWN

from ..evidence import NoEvidenceError, Site
from ..evidence.repository import Repository
from . import git

_THREAD = re.compile(r"^/|(?<=/comments/)\d+(?=/replies$)")
_PUSH_FLAGS = {
    "-f": "--force",
    "-d": "--delete",
    "-u": "",
    "--set-upstream": "",
    "-C": "",
    "--progress": "",
    "-q": "",
    "-v": "",
}
_CHATTER = ("--quiet", "--verbose", "--silent", "--no-color")


def of_step(step: Step, site: Site) -> str | None:
    """`None` if the step's target is not all in its words."""
    if step.fed or site.folder is None:
        return None
    if step.program == "git" and step.options.operands[:1] == ["push"]:
        site = git.working_site(step, site)
        deed = _push(step, site)
    elif step.program == "gh":
        deed = _forge(step)
    else:
        deed = [word for word in step.arguments if word not in _CHATTER]
    wrappers = [word for wrapper in step.via if _moves(wrapper) for word in (wrapper.program, *wrapper.arguments)]
    variables = [f"{name}={value}" for name, value in sorted({**site.memory.variables, **step.variables}.items())]
    parts = [site.folder or UNKNOWN, *variables, *wrappers, step.program, *deed]
    return repr(parts) if all(map(is_literal, parts)) else None


def _moves(wrapper: Step) -> bool:
    """`timeout` and `bash -c` leave a step as it is; `ssh` and `xargs` do not."""
    return bool(wrapper.actions or wrapper.entry.elsewhere or wrapper.entry.remote or wrapper.options.has("-e"))


def _flags(step: Step, renamed: dict[str, str]) -> list[str]:
    """With their values. One that is renamed to nothing is left out, as is a bundle such as `-uf`, for its letters."""
    flags = ((renamed.get(flag, flag), values) for flag, values in step.options.flags.items() if flag not in _CHATTER)
    return sorted({" ".join([flag, *values]) for flag, values in flags if flag.startswith("--") or len(flag) == 2})


def _push(step: Step, site: Site) -> list[str]:
    remote, *specs = step.options.operands[1:] or [""]
    branch = target = ""
    with suppress(NoEvidenceError, OSError):
        if (not specs or "HEAD" in specs) and site.folder and (repository := Repository.around(site.folder, site)):
            branch = repository.branch()
            target = "" if specs else repository.push_target(branch)
    if target and remote in ("", target.partition("/")[0]):
        remote, _, name = target.partition("/")
        specs = [f"{branch}:{name}"]
    pairs = (spec.replace("refs/heads/", "").partition(":") for spec in specs)
    named = [(branch if source == "HEAD" and branch else source, name) for source, _, name in pairs]
    return ["push", remote, *sorted(f"{source}:{name or source}" for source, name in named), *_flags(step, _PUSH_FLAGS)]


def _forge(step: Step) -> list[str]:
    """Comments on one issue or pull request are one action, whatever they say and whichever remark they answer."""
    options = step.options
    fields = options.values(["-f", "-F", "--field", "--raw-field"])
    operands = [_THREAD.sub("", operand) for operand in options.operands]
    posts = set(options.values(["-X", "--method"])) <= {"POST"}
    by_api = operands[:1] == ["api"] and posts and operands[-1].endswith(("/comments", "/replies"))
    if operands[1:2] != ["comment"] and not (by_api and [field[:5] for field in fields] == ["body="]):
        return list(step.arguments)
    unsaid = dict.fromkeys(("-b", "--body", "-X", "--method", "--jq", *(("-f", "--raw-field") if by_api else ())), "")
    return [*operands, *_flags(step, unsaid)]
