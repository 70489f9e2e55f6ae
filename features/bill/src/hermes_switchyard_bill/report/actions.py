"""The few changes that would have saved most over the window, each with the command that makes it."""

from __future__ import annotations

import re
import shlex
import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

from hermes_switchyard import SETTINGS_PATH, Kit, Summary
from hermes_switchyard.prompt import MARKERS
from hermes_switchyard.storage import dig

from . import misses, parts, servers
from .parts import Anatomy
from .sources import Source
from .spending import Rates, Spending, Spent
from .usage import Tokens

_MOST = 5
_LEAST_SHARE = 0.01
_FEWEST_SESSIONS = 5  # fewer say nothing about what is never used
_MOST_SESSIONS_SEARCHED = 500
_FEWEST_RUNS = 3
_COLD = 0.1  # of a job's input, read from the cache
_BRIEFS_SAVE = 0.5  # of the tool schemas and the skill index: a little under what was measured
_REVIEW_INTERVALS = (("memory", "nudge_interval"), ("skills", "creation_nudge_interval"))
_KEY = re.compile(r"\w[\w-]*", re.ASCII)


class Action(NamedTuple):
    kind: str
    title: str
    why: str
    amount: float | None
    command: str


class Evidence(NamedTuple):
    kit: Kit[Any]
    database: sqlite3.Connection
    spending: Spending
    anatomies: Sequence[Anatomy]
    receipts: Summary
    jobs: Mapping[str, Mapping[str, Any]]
    job_names: Mapping[str, str]

    def hermes(self, *words: object) -> str:
        home = self.kit.home
        profile = ["-p", home.name] if home.parent.name == "profiles" else []
        return shlex.join(["hermes", *profile, *map(str, words)])

    def by_source(self, *kinds: str) -> Mapping[Source, Sequence[Spent]]:
        groups = defaultdict(list)
        for item in self.spending.items:
            if item.source.kind in kinds:
                groups[item.source].append(item)
        return groups


def best(evidence: Evidence) -> list[Action]:
    finders = (_unused_servers, _cron_jobs, _pauses, _breaks, _briefs, _reviews, _cheaper_models)
    least = _LEAST_SHARE * evidence.spending.total
    found = chain.from_iterable(finder(evidence) for finder in finders)
    worthwhile = [action for action in found if action.amount is None or action.amount >= least > 0]
    return sorted(worthwhile, key=lambda action: -(action.amount or 0))[:_MOST]


def is_off(kit: Kit[Any], feature: str) -> bool:
    return dig(kit.host_config, (*SETTINGS_PATH, "features", feature)) in (False, "off", "shadow")


def _unused_servers(evidence: Evidence) -> Iterator[Action]:
    kit, database = evidence.kit, evidence.database
    if not (enabled := servers.enabled(kit)):
        return
    last_active = {item.usage.session.id: item.times[-1][0] for item in evidence.spending.items}
    latest = sorted(last_active, key=last_active.__getitem__, reverse=True)[:_MOST_SESSIONS_SEARCHED]
    if len(latest) < _FEWEST_SESSIONS or not (unused := servers.never_called(database, enabled, latest)):
        return
    schemas: defaultdict[str, float] = defaultdict(float)
    for anatomy in evidence.anatomies:
        schemas[anatomy.items[0].usage.session.platform] += parts.of(anatomy).get("tool_schemas", 0)
    shares = {platform: servers.schema_shares(kit, database, platform) for platform in schemas}
    for server in unused:
        known = [schemas[platform] * own[server] for platform, own in shares.items() if server in own]
        why = f"None of the last {len(latest):,} sessions called it, and its tools are sent with every call."
        if not known:
            why += " Its size will be known after your next conversation."
        # A dot in a name cannot be written in a key.
        words = ("set", f"mcp_servers.{server}.enabled", "false") if _KEY.fullmatch(server) else ("edit",)
        amount = sum(known) if known else None
        yield Action(
            "unused_server", f"Turn off the MCP server {server}", why, amount, evidence.hermes("config", *words)
        )


def _cron_jobs(evidence: Evidence) -> Iterator[Action]:
    for source, items in evidence.by_source("cron").items():
        job, runs = evidence.jobs.get(source.id), len({item.conversation.id for item in items})
        if not (job and job.get("enabled", True) and runs >= _FEWEST_RUNS and _KEY.fullmatch(source.id)):
            continue
        name, amount = evidence.job_names.get(source.id, source.id), sum(item.amount for item in items)
        tokens, minutes = Tokens.total(item.tokens for item in items), dig(job, ("schedule", "minutes"))
        cold = tokens.read < _COLD * tokens.prompt
        why = f"It ran {runs:,} times" + (", and almost none of its input came from the cache." if cold else ".")
        if isinstance(minutes, int) and minutes > 0:
            command = evidence.hermes("cron", "edit", source.id, "--schedule", f"every {2 * minutes}m")
            yield Action("frequent_job", f"Run the cron job {name} half as often", why, amount / 2, command)
        elif cold:
            command = evidence.hermes("cron", "pause", source.id)
            yield Action("cold_job", f"Pause the cron job {name}, if you can do without it", why, amount, command)


def _pauses(evidence: Evidence) -> Iterator[Action]:
    """Only where the cache feature is not already choosing how long the cache lives."""
    if dig(evidence.kit.host_config, ("prompt_caching", "cache_ttl")) == "1h":
        return
    if is_off(evidence.kit, "cache"):
        command = evidence.hermes("switchyard", "features", "cache", "on")
    elif evidence.receipts.where(reason="life_set_by_user").count:
        command = evidence.hermes("config", "set", "prompt_caching.cache_ttl", "1h")
    else:
        return
    lost = sum(
        own.amount for anatomy in evidence.anatomies for own in misses.estimates(anatomy) if own.reason == "pause"
    )
    rewritten = lost * MARKERS.write / (MARKERS.write - MARKERS.read)
    writes = sum(item.tokens.written * item.rates.written for item in evidence.spending.items)
    premium = max(writes - rewritten, 0) * (MARKERS.long_write / MARKERS.write - 1)
    why = "It ran out in pauses of 5 to 60 minutes. The figure allows for the higher price of keeping it."
    yield Action("short_cache", "Keep the prompt cache for an hour", why, lost - premium, command)


def _breaks(evidence: Evidence) -> Iterator[Action]:
    amount = 0.0
    for anatomy in evidence.anatomies:
        breaks = anatomy.outline.breaks
        for own in misses.estimates(anatomy):
            if own.reason == "break" and anatomy.items[0].source.kind in ("terminal", "platform"):
                amount += own.amount * breaks.history / (breaks.history + breaks.calls * anatomy.head)
    why = "After an hour away, the old history is paid for again in full. The figure is for doing this every time."
    yield Action("old_history", "Start afresh when you come back with a new subject", why, amount, "/new")


def _briefs(evidence: Evidence) -> Iterator[Action]:
    if is_off(evidence.kit, "prefix"):
        own = [parts.of(anatomy) for anatomy in evidence.anatomies]
        amount = sum(part.get("tool_schemas", 0) + part.get("skill_index", 0) for part in own) * _BRIEFS_SAVE
        command = evidence.hermes("switchyard", "features", "prefix", "on")
        why = "Every call carries every tool's manual and every skill's description."
        yield Action("long_prefix", "Send rare tools and skills as briefs", why, amount, command)


def _reviews(evidence: Evidence) -> Iterator[Action]:
    intervals = {".".join(path): dig(evidence.kit.host_config, path) for path in _REVIEW_INTERVALS}
    doubled = {key: 2 * (turns if isinstance(turns, int) else 10) for key, turns in intervals.items()}
    # Hermes reads both keys, but without --force warns that it may not.
    commands = (evidence.hermes("config", "set", key, turns, "--force") for key, turns in doubled.items() if turns)
    command = " && ".join(commands)
    for items in evidence.by_source("background_review").values() if command else ():
        why = "Each review reads the conversation again, to update memories and skills."
        amount = sum(item.amount for item in items) / 2
        yield Action("frequent_review", "Review conversations half as often", why, amount, command)


def _cheaper_models(evidence: Evidence) -> Iterator[Action]:
    """Only a model that the user already pays the same provider for is suggested."""
    paid = {(item.usage.billing.model, item.usage.billing.provider) for item in evidence.spending.items if item.cost}
    listed = {route: Rates.of(prices) for route in paid if (prices := evidence.kit.prices(*route))}
    main_provider = dig(evidence.kit.host_config, ("model", "provider"))
    for source, items in evidence.by_source("subagents", "side_task").items() if evidence.spending.in_dollars else ():
        path = ("delegation", "model") if source.kind == "subagents" else ("auxiliary", source.id, "model")
        section = dig(evidence.kit.host_config, path[:-1])
        if (
            not isinstance(section, Mapping)
            or section.get("model")
            or section.get("provider") not in (None, "", "auto")
        ):
            continue
        items = [item for item in items if item.cost]
        tokens = Tokens.total(item.tokens for item in items)
        offers = [(rates.charge(tokens), model) for (model, owner), rates in listed.items() if owner == main_provider]
        if offers:
            price, model = min(offers)
            work = "subagents" if source.kind == "subagents" else source.id.replace("_", " ")
            why = "You already use that model. The figure assumes that it needs the same tokens and does as well."
            command = evidence.hermes("config", "set", ".".join(path), model)
            if source.kind == "side_task":
                command += " && " + evidence.hermes("config", "set", f"auxiliary.{source.id}.provider", main_provider)
            amount = sum(item.amount for item in items) - price
            yield Action("dear_model", f"Give {work} to {model}", why, amount, command)
