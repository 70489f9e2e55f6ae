"""Runs are played in processes of their own: Hermes fixes its home as it is imported, and they use several cores."""

from __future__ import annotations

import gc
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

from hermes_switchyard import UsageError

from .runs import Installed, Played, Replay, Run, Theatre

_PROGRESS_EVERY = 50
_OBJECTS_BETWEEN_COLLECTIONS = 100_000  # Python's default spends a sixth of a run looking through Hermes's objects
_NETWORK_EVENTS = frozenset({"socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto"})


class Worker:
    def __init__(self, process: subprocess.Popen[bytes], log: Path) -> None:
        self._process = process
        self._log = log

    def installed(self) -> Installed:
        found: Installed = self._ask(None, lambda calls: None)
        return found

    def play(self, run: Run, progress: Callable[[int], None] = lambda calls: None) -> Played:
        played: Played = self._ask(run, progress)
        return played

    def _ask(self, run: Run | None, progress: Callable[[int], None]) -> Any:
        assert self._process.stdin and self._process.stdout  # noqa: PT018
        try:
            _send(self._process.stdin, run)
            while isinstance(answer := pickle.load(self._process.stdout), int):
                progress(answer)
        except (EOFError, OSError) as error:
            self._process.wait()
            raise RuntimeError(f"the replay stopped:\n{self._log.read_text(errors='replace')[-3000:]}") from error
        if isinstance(answer, UsageError):
            raise answer
        return answer


@contextmanager
def started(replay: Replay) -> Iterator[Worker]:
    with TemporaryDirectory(prefix="switchyard-replay-", ignore_cleanup_errors=True) as name:
        folder = Path(name)
        home, work, log = folder / "home", folder / "work", folder / "log"
        home.mkdir()
        work.mkdir()
        (folder / "replay").write_bytes(pickle.dumps(replay))
        # Keys stay, since they decide which tools Hermes offers. The process cannot reach anything with them.
        variables = {key: value for key, value in os.environ.items() if not key.startswith(("HERMES_", "TERMINAL_"))}
        variables.update(HERMES_HOME=str(home), PYTHONPATH=os.pathsep.join(filter(None, sys.path)))
        command = [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"]
        pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with (
            log.open("wb") as errors,
            subprocess.Popen(command, cwd=work, env=variables, stderr=errors, **pipes) as process,
        ):
            try:
                yield Worker(process, log)
            finally:
                process.kill()


def serve() -> None:
    """A worker's whole life."""
    sys.addaudithook(_refuse_network)
    os.fsync = lambda fd: None  # nothing that it writes outlives it
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever Hermes prints must stay out of the answers
    home = Path(os.environ["HERMES_HOME"])
    theatre = Theatre(pickle.loads(home.with_name("replay").read_bytes()), home)
    played = 0

    def progress(calls: int) -> None:
        nonlocal played
        played += calls
        if played % _PROGRESS_EVERY == 0:
            _send(answers, _PROGRESS_EVERY)

    while True:
        run = pickle.load(sys.stdin.buffer)
        try:
            _send(answers, theatre.play(run, progress) if run else theatre.installed())
        except UsageError as error:
            _send(answers, error)


def _send(pipe: IO[bytes], message: object) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def _refuse_network(event: str, arguments: tuple[object, ...]) -> None:
    if event in _NETWORK_EVENTS:
        raise OSError("a replay sends nothing")
