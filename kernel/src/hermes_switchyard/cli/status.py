"""`switchyard status`: offline, with the one command that fixes each problem."""

from __future__ import annotations

import os
import shlex
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from .. import __version__, hermes
from ..console.output import Table, print_json, show
from ..contract.contributions import Check
from ..contract.endpoint import Hosting
from ..contract.receipt import KERNEL, ReceiptsError
from ..contract.settings import PLUGIN_ID
from ..egress.jev.breaker import ACCOUNT_FAULTS
from ..egress.jev.providers import PROVIDERS
from ..footprint.enabling import is_enabled
from ..receipts import queries
from ..receipts.database import FILENAME
from ..runtime.profile import Profile
from . import setting_checks, toggles, toolsets
from .hosting import address, explain

_BREAKER_MEMORY_SECONDS = 3_600
_LIVE_TEST = "hermes switchyard test --live --public-or-sanitized-data-ack"
# Problems with a status of their own, worst first.
_STATUSES = ("not_enabled", "tools_not_registered", "tools_not_callable")


def add_arguments(profile: Profile, parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--check", action="store_true", help="exit 1 unless ready")
    parser.add_argument("--toolsets", metavar="A,B", help="check the tools as for `hermes chat --toolsets A,B`")


def run(profile: Profile, args: Namespace) -> int:
    selection = args.toolsets.replace(",", " ").split() if args.toolsets else None
    status = collect(profile, args.installer_checks, selection)
    if args.json:
        print_json(status)
    else:
        show(blocks(status))
    return int(args.check and status["status"] != "ready")


def collect(profile: Profile, extra: Sequence[Check] = (), selection: Sequence[str] | None = None) -> dict[str, Any]:
    configuration, hosting = profile.configuration, profile.way_out.hosting()
    exposure = toolsets.exposure(profile, selection)
    breaker, receipt_checks = _breaker(profile, hosting)
    invalid, unknown = list(setting_checks.invalid(configuration)), list(setting_checks.unknown(configuration))
    # While the installation is out of date, that is what to fix, and not each feature that it broke.
    reinstall = next((check.fix for check in extra if not check.ok), "")
    offered = [check._replace(fix=reinstall or check.fix) for check in _feature_checks(profile)]
    offered += [check for check in extra if check.ok]
    checks = [*extra, *_plugin_checks(profile, exposure), *invalid, *_hosting_checks(profile, hosting), *receipt_checks]
    problems = [check for check in (*checks, *offered) if not check.ok]
    warnings = [check for check, _ in unknown]
    if hosting.reason == "credential_required":  # everything that works on the device still does
        warnings.append(Check("hosting", False, "The chosen provider has no key.", _key_command(profile)))
    internals = list(_internals(profile))
    warnings += [_gone(row) for row in internals if not (row["present"] or row["optional"])]
    named = [status for status in _STATUSES if any(problem.name == status for problem in problems)]
    return {
        "plugin": PLUGIN_ID,
        "plugin_version": __version__,
        "status": named[0] if named else "needs_attention" if problems else "ready",
        "network": False,
        "home": str(profile.home),
        "plugin_loaded": is_enabled(profile.host_config),
        "features": {name: toggles.describe(profile, name) for name in configuration.features},
        "tool_exposure": exposure,
        "hosting": {
            "on": bool(hosting),
            "reason": hosting.reason,
            "url": address(hosting.endpoint.url) if hosting.endpoint else None,
            "summary": explain(hosting),
        },
        "effective_provider": hosting.endpoint.name if hosting.endpoint else None,
        "credential_presence": {name: bool(hermes.secret(p.key_variable)) for name, p in PROVIDERS.items()},
        "breaker": breaker,
        "invalid_settings": [check.name for check in invalid],
        "unknown_settings": {check.name: meant for check, meant in unknown},
        "hermes_internals": internals,
        "checks": [check._asdict() for check in offered],
        "problems": [check._asdict() for check in problems],
        "warnings": [check._asdict() for check in warnings],
    }


def blocks(status: Mapping[str, Any]) -> Iterator[str | Table]:
    yield f"Switchyard {status['plugin_version']} in {status['home']}: {status['status'].replace('_', ' ')}"
    yield from toggles.tables(status["features"])
    tools: dict[str, list[str]] = {}
    for name, tool in status["tool_exposure"].items():
        tools.setdefault(_tool_state(tool), []).append(name)
    yield Table("Tools", ("", ""), [(state, ", ".join(names)) for state, names in sorted(tools.items())])
    yield Table("Checks", ("", ""), [(check["name"], check["detail"]) for check in status["checks"] if check["ok"]])
    yield status["hosting"]["summary"] + (f" The breaker is {status['breaker']}." if status["hosting"]["on"] else "")
    yield from advice(status)


def advice(status: Mapping[str, Any]) -> Iterator[str]:
    for label, checks in (("Problem", status["problems"]), ("Note", status["warnings"])):
        for check in checks:
            yield f"{label}: {check['detail']}" + (f"\n  Run: {check['fix']}" if check["fix"] else "")


def _tool_state(tool: Mapping[str, Any]) -> str:
    if tool["callable"]:
        return "callable"
    if tool["reason"] == "availability_check_failed":
        return "hidden until of use"
    return f"hidden ({tool['reason']})" if tool["registered"] else str(tool["reason"])


def _plugin_checks(profile: Profile, exposure: Mapping[str, Mapping[str, Any]]) -> Iterator[Check]:
    def tools(*reasons: str) -> str:
        return ", ".join(name for name, tool in exposure.items() if tool["reason"] in reasons)

    if not is_enabled(profile.host_config):
        yield Check("not_enabled", False, "Hermes does not load the plugin.", f"hermes plugins enable {PLUGIN_ID}")
    elif lost := tools("not_registered", "owned_by_another_registration"):
        detail = f"Hermes has not registered {lost} for Switchyard. Another plugin may have taken the name."
        yield Check("tools_not_registered", False, detail, "hermes plugins list")
    if hidden := tools("toolset_disabled", "toolset_not_selected"):
        detail = f"The toolset of {hidden} is switched off."
        yield Check("tools_not_callable", False, detail, "hermes switchyard ensure-toolsets")
    folder = next(path for path in (profile.folder, *profile.folder.parents) if os.access(path, os.F_OK))
    if not os.access(folder, os.W_OK):
        yield Check("receipts", False, f"No receipts are kept: {folder} is read-only.", _make_writable(folder))
    if not profile.configuration.features:
        yield Check("features", False, "No feature is installed.", "hermes switchyard guide")


def _feature_checks(profile: Profile) -> Iterator[Check]:
    for name, feature in profile.configuration.features.items():
        if feature.fault and feature.fault.reason != "invalid_setting":
            detail = f"{name} is not running: {feature.fault.message}. Install it again, or switch it off."
            yield Check(name, False, detail, f"hermes switchyard features {name} off")
    for name, call in profile.calls.bound("status"):
        try:
            yield from call() or ()
        except Exception as error:
            detail = f"{name} raised {type(error).__name__} while checking itself."
            yield Check(name, False, detail, f"hermes switchyard features {name} off")


def _internals(profile: Profile) -> Iterator[dict[str, Any]]:
    """The kernel's table and those of the features that are running, as one."""
    features = {name: feature.manifest.internals for name, feature in profile.configuration.features.items()}
    for user, table in {KERNEL: hermes.INTERNALS, **features}.items():
        for row in table:
            described = {"purpose": row.purpose, "without": row.without, "optional": row.optional}
            yield {"name": str(row), "used_by": user, "present": row.exists(), **described}


def _gone(row: Mapping[str, Any]) -> Check:
    detail = "This Hermes has no {name}, which {used_by} uses for {purpose}. Without it, {without}.".format(**row)
    return Check("hermes_internals", False, f"{detail} A newer Switchyard may do without it.")


def _hosting_checks(profile: Profile, hosting: Hosting) -> Iterator[Check]:
    fixes = {
        "invalid_endpoint": setting_checks.unset("api_endpoint"),
        "invalid_credential": _key_command(profile),
        "redaction_unavailable": "hermes update",
    }
    if hosting.reason in fixes:
        yield Check("hosting", False, explain(hosting), fixes[hosting.reason])


def _make_writable(folder: Path) -> str:
    return f"chmod -R u+rwX {shlex.quote(str(folder))}"


def _key_command(profile: Profile) -> str:
    settings = profile.configuration.settings
    if settings.api_endpoint:
        return "hermes switchyard setup"
    return f"hermes switchyard setup --provider {settings.jev_provider.replace('auto', 'typesafe')}"


def _breaker(profile: Profile, hosting: Hosting) -> tuple[str, list[Check]]:
    """As the latest request left it, in whichever process made it."""
    try:
        since = time.time() - _BREAKER_MEMORY_SECONDS
        requests = queries.latest(profile.folder, last=50, feature=KERNEL, event="request", since=since)
    except ReceiptsError as error:
        path = shlex.quote(str(profile.folder / FILENAME))
        fixes = dict.fromkeys(("receipts_corrupt", "receipts_newer"), f"mv {path} {path}.set-aside")
        fix = fixes.get(error.reason, _make_writable(profile.folder))
        return "unknown", [Check("receipts", False, str(error), fix)]
    own = [r for r in requests if hosting.endpoint and r.detail.get("provider") == hosting.endpoint.name]
    if not own or own[-1].detail.get("breaker") != "open":
        return "closed", []
    reason = own[-1].reason
    fix = _key_command(profile) if reason in ACCOUNT_FAULTS else _LIVE_TEST
    return "open", [Check("breaker", False, f"Requests to Jev are paused after failures ({reason}).", fix)]
