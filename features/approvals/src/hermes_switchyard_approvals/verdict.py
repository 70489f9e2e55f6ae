"""How serious a call is, why, and the sentence that tells the user."""

from __future__ import annotations

from collections.abc import Mapping

from attrs import frozen

from hermes_switchyard.shell.actions import RISKS
from hermes_switchyard.shell.actions import Risk as Risk

_RISKS = {
    **RISKS,
    **dict.fromkeys(("delegates", "own_work", "recoverable", "unproven"), Risk.REVERSIBLE),
    **dict.fromkeys(("privileged", "unparsed", "too_large"), Risk.UNKNOWN),
}
SENTENCES: Mapping[str, str] = {
    "reads": "only reads",
    "edits": "makes a local change that can be undone",
    "builds": "builds, tests, installs or runs the project",
    "cleans": "removes files that can be regenerated",
    "dry_run": "rehearses a change without making it",
    "delegates": "leads to further tool calls, which are each checked",
    "own_work": "only affects what the agent made in this conversation",
    "recoverable": "only affects files that git can give back",
    "unproven": "is probably harmless, but nothing shows that it is",
    "unknown": "does something that no rule describes",
    "script": "runs code that the call does not show",
    "dynamic": "depends on a value that is only known when it runs",
    "privileged": "changes files that belong to the machine or another user",
    "uses_credential": "is given a credential",
    "unparsed": "could not be parsed, so its effect is not known",
    "too_large": "is too long or too deeply nested to check",
    "destroys": "will delete or overwrite data that may not be recoverable",
    "discards": "will discard uncommitted work or history",
    "publishes": "will publish changes where other people get them",
    "sends": "will send data or a message off this machine",
    "infrastructure": "will change a server, database, cluster or online account",
    "machine": "will change this machine beyond the project",
    "spends": "will spend or move money",
    "credentials": "will read or change credentials",
    "remote_code": "will run code straight from the network",
    "encoded_code": "will run code that is encoded, and so cannot be read",
    "listed": "is on your list of consequential commands",
}


@frozen
class Finding:
    """One thing a call does."""

    reason: str
    subject: str
    """What does it, such as `git push`. This is the call's own text: show it redacted and never record it."""
    deed: str | None = None
    """Equal for the same action on the same target; `None` if the call does not show them."""

    @property
    def risk(self) -> Risk:
        return _RISKS[self.reason]


@frozen
class Verdict:
    """All that a call does. It is as serious as its most serious part."""

    findings: tuple[Finding, ...]

    @property
    def deciding(self) -> Finding:
        return max(self.findings, key=_weight, default=Finding("reads", "This"))

    @property
    def risk(self) -> Risk:
        return self.deciding.risk

    def first(self, *reasons: str) -> Finding | None:
        return next((finding for finding in self.findings if finding.reason in reasons), None)

    @property
    def deeds(self) -> set[str | None]:
        """All that the user would be asked about."""
        asked = (f for f in self.findings if f.risk is Risk.CONSEQUENTIAL or f.reason in ("unparsed", "too_large"))
        return {finding.deed for finding in asked}

    @property
    def alarm(self) -> Finding | None:
        """The reason to ask the user, if there is one: a consequence, or a call that could not be read."""
        return self.deciding if self.risk is Risk.CONSEQUENTIAL else self.first("unparsed", "too_large")


def _weight(finding: Finding) -> tuple[Risk, bool, bool]:
    """Among equals, doubt comes first, then what a look has shown."""
    return finding.risk, finding.reason == "unproven", finding.reason in ("own_work", "recoverable")
