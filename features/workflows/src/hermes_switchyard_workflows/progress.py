"""What a run tells the user on standard error: steps, tokens and Switchyard's decisions."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TextIO

from hermes_switchyard import Kit, Receipt, ReceiptsError

from .agent_runs import AgentRun, Usage
from .references import References
from .runner import Failure
from .secret_values import Secrets
from .workflow import Workflow

_MOST_RECEIPTS = 1000


class Progress:
    def __init__(self, kit: Kit[None], secrets: Secrets, stream: TextIO) -> None:
        self._kit, self._secrets, self._stream = kit, secrets, stream
        self._usages: list[Usage] = []
        self._began = time.monotonic()
        # Reading a step's receipts waits for the disk. One thread does it, in order, while the next step runs.
        self._reporter = ThreadPoolExecutor(1, "switchyard-progress")

    def warn_of(self, workflow: Workflow) -> None:
        for line, message in sorted(set(References(workflow).warnings)):
            self._say(f"warning: line {line}: {message}" if line else f"warning: {message}")

    def started(self, number: int, agent: str, model: str) -> None:
        self._reporter.submit(self._say, f"[{number}] {agent} ({model})")

    def finished(self, run: AgentRun) -> None:
        self._usages.append(run.session.usage)
        self._reporter.submit(self._report, run)

    def ended(self, failure: Failure | None) -> None:
        self._reporter.shutdown()
        self._say(f"Total {time.monotonic() - self._began:.1f} s: {_spent(self._usages)}")
        if failure:
            step = f"step `{failure.step}`" if failure.step else "the workflow's `output`"
            self._say(f"error: {step}{f' ({failure.model})' if failure.model else ''}: {failure.reason}")

    def _report(self, run: AgentRun) -> None:
        details = [f"    {line}" for line in (*self._decisions(run.session.id), *run.session.notes)]
        ending = f"{run.outcome} in {run.seconds:.1f} s: {_spent([run.session.usage])}"
        # Branches end in any order, so each one's lines come together, under its name.
        for line in [*details, f"    {ending}"] if run.alone else [f"[{run.number}] {run.agent} {ending}", *details]:
            self._say(line)

    def _decisions(self, session_id: str) -> list[str]:
        try:
            receipts = self._kit.receipts(_MOST_RECEIPTS, session_id)
        except ReceiptsError as error:
            return [f"decisions unavailable: {error}"]
        lines = Counter(_describe(receipt) for receipt in receipts if receipt.feature != "kernel")
        return [line if count == 1 else f"{line} ×{count}" for line, count in lines.items()]

    def _say(self, line: str) -> None:
        """Names and errors come from files and servers, so they cannot be allowed to steer the terminal."""
        shown = "".join(char if char.isprintable() else " " for char in self._secrets.hide(line))
        print(shown, file=self._stream, flush=True)


def _describe(receipt: Receipt) -> str:
    named = "".join(f" {key}={value}" for key, value in receipt.detail.items() if isinstance(value, str))
    how = [receipt.reason, receipt.tier, *(["shadow"] if receipt.shadow else [])]
    return f"{receipt.feature}: {receipt.outcome}{named} ({', '.join(how)})"


def _spent(usages: Sequence[Usage]) -> str:
    calls = sum(usage.calls for usage in usages)
    tokens_in, tokens_out = sum(usage.input_tokens for usage in usages), sum(usage.output_tokens for usage in usages)
    return f"{calls} model call{'s' * (calls != 1)}, {tokens_in:,} tokens in, {tokens_out:,} out"
