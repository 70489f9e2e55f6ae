"""How serious a call is, why, and the sentence that tells the user."""

from __future__ import annotations

from collections.abc import Mapping
from enum import IntEnum

from attrs import frozen


class Risk(IntEnum):
    READ_ONLY = 0
    REVERSIBLE = 1
    UNKNOWN = 2
    CONSEQUENTIAL = 3

    @property
    def label(self) -> str:
        return self.name.lower()


REASONS: Mapping[str, tuple[Risk, str]] = {
    "reads": (Risk.READ_ONLY, "only reads"),
    "edits": (Risk.REVERSIBLE, "makes a local change that can be undone"),
    "builds": (Risk.REVERSIBLE, "builds, tests, installs or runs the project"),
    "cleans": (Risk.REVERSIBLE, "removes files that can be regenerated"),
    "dry_run": (Risk.REVERSIBLE, "rehearses a change without making it"),
    "delegates": (Risk.REVERSIBLE, "leads to further tool calls, which are each checked"),
    "unknown": (Risk.UNKNOWN, "does something that no rule describes"),
    "script": (Risk.UNKNOWN, "runs code that the call does not show"),
    "dynamic": (Risk.UNKNOWN, "depends on a value that is only known when it runs"),
    "privileged": (Risk.UNKNOWN, "changes files that belong to the machine or another user"),
    "uses_credential": (Risk.UNKNOWN, "is given a credential"),
    "unparsed": (Risk.UNKNOWN, "could not be parsed, so its effect is not known"),
    "too_large": (Risk.UNKNOWN, "is too long or too deeply nested to check"),
    "destroys": (Risk.CONSEQUENTIAL, "will delete or overwrite data that may not be recoverable"),
    "discards": (Risk.CONSEQUENTIAL, "will discard uncommitted work or history"),
    "publishes": (Risk.CONSEQUENTIAL, "will publish changes where other people get them"),
    "sends": (Risk.CONSEQUENTIAL, "will send data or a message off this machine"),
    "infrastructure": (Risk.CONSEQUENTIAL, "will change a server, database, cluster or online account"),
    "machine": (Risk.CONSEQUENTIAL, "will change this machine beyond the project"),
    "spends": (Risk.CONSEQUENTIAL, "will spend or move money"),
    "credentials": (Risk.CONSEQUENTIAL, "will read or change credentials"),
    "remote_code": (Risk.CONSEQUENTIAL, "will run code straight from the network"),
    "listed": (Risk.CONSEQUENTIAL, "is on your list of consequential commands"),
}


@frozen
class Finding:
    """One thing a call does."""

    reason: str
    subject: str
    """What does it, such as `git push`. This is the call's own text: show it redacted and never record it."""

    @property
    def risk(self) -> Risk:
        return REASONS[self.reason][0]


@frozen
class Verdict:
    """All that a call does. It is as serious as its most serious part."""

    findings: tuple[Finding, ...]

    @property
    def deciding(self) -> Finding:
        return max(self.findings, key=lambda finding: finding.risk, default=Finding("reads", "This"))

    @property
    def risk(self) -> Risk:
        return self.deciding.risk

    def first(self, *reasons: str) -> Finding | None:
        return next((finding for finding in self.findings if finding.reason in reasons), None)

    @property
    def alarm(self) -> Finding | None:
        """The reason to ask the user, if there is one: a consequence, or a call that could not be read."""
        return self.deciding if self.risk is Risk.CONSEQUENTIAL else self.first("unparsed", "too_large")
