"""The one way out: consent, then redaction, then cutting to size, then one request and its receipt."""

from __future__ import annotations

import logging
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import attrs

from .. import hermes
from ..contract.background import in_background
from ..contract.deadline import Deadline
from ..contract.decisions import Decision
from ..contract.endpoint import Endpoint, Hosting
from ..contract.events import Turn
from ..contract.questions import Answer, Choice, ChoiceAnswer, JevError, Noul, Question, Reply, Score
from ..contract.receipt import KERNEL
from ..contract.settings import KernelSettings
from . import consent
from .jev import providers, wire
from .jev.breaker import ACCOUNT_FAULTS

if TYPE_CHECKING:
    from .aliases import Aliases
    from .jev.client import Client
    from .redaction import Redactor

log = logging.getLogger(__name__)

T = TypeVar("T")

Record = Callable[[str, str, Decision[Any], Turn | None, float], object]

_MAX_SERVICE_BYTES = 2**20


class WayOut:
    """`settings` gives the profile's as they are now, or `None` if they cannot be trusted to say what may leave."""

    def __init__(self, settings: Callable[[], KernelSettings | None], record: Record) -> None:
        self._settings = settings
        self._record = record
        self._clients: dict[str, Client] = {}
        self._lock = threading.Lock()
        self.intercept: Callable[[Endpoint, bytes], object] | None = None
        """If set, it gets each request's bytes and nothing is sent, so it needs no key or consent."""

    def hosting(self, turn: Turn | None = None, service: Endpoint | None = None) -> Hosting:
        """Whether Jev, or another `service` that the user chose in a feature's settings, may be asked."""
        settings = self._settings()
        if settings is None:
            return Hosting("invalid_setting")
        if not settings.public_or_sanitized_data_ack:
            return Hosting("ack_required")
        chosen = Hosting("service_chosen", service) if service else self._chosen_jev(settings)
        if chosen.endpoint is None:
            return chosen
        key = hermes.secret(chosen.endpoint.key_variable)
        if chosen.endpoint.needs_key and not (key or self.intercept):
            return Hosting("credential_required")
        if not (key.isascii() and key.isprintable()) or " " in key:
            return Hosting("invalid_credential")
        if hermes.scrubber() is None:
            return Hosting("redaction_unavailable")
        objection = consent.turn_objection(turn) if turn else None
        return Hosting(objection) if objection else chosen

    def redactor(self, *, refuses: bool = False, aliases: Aliases | None = None) -> Redactor:
        """Without Hermes's scrubber only our own rules apply, and `hosting` lets nothing leave."""
        from .redaction import Redactor  # its rules take a while to compile, and many processes never redact

        return Redactor(hermes.scrubber() or str, hermes.known_secrets(), refuses=refuses, aliases=aliases)

    def aliases(self, spared: Iterable[str] = ()) -> Aliases:
        from .aliases import Aliases

        return Aliases(spared)

    def ask(
        self,
        state: object,
        questions: Mapping[str, Question],
        deadline: Deadline,
        turn: Turn | None,
        features: Sequence[str],
        *,
        mask_doubts: bool = False,
    ) -> Reply:
        """A doubt in the state refuses the request. One in a question, which may list a whole catalog, is masked."""
        endpoint = self._allowed(turn)
        aliases = self.aliases(name for each in questions.values() if isinstance(each, Choice) for name in each.options)
        redactor, for_state = self.redactor(aliases=aliases), self.redactor(refuses=not mask_doubts, aliases=aliases)

        sent: dict[str, Question] = {}

        def encode() -> bytes:
            nonlocal sent
            clean_state = for_state.value(state)
            clean = (_redacted(question, redactor) for question in questions.values())
            sent = dict(zip(redactor.names(questions), clean, strict=True))
            return wire.encode(endpoint, clean_state, sent)

        payload = self._in_time(lambda: aliases.throughout(encode), deadline)

        def read(body: Mapping[str, Any]) -> dict[str, Answer]:
            answers = wire.answers(body, sent)
            if not answers:
                raise JevError("invalid_response")
            return {
                name: _restored(answers[sent_name], question, sent[sent_name])
                for sent_name, (name, question) in zip(sent, questions.items(), strict=True)
                if sent_name in answers
            }

        reply, _ = self._send(endpoint, payload, deadline, turn, features, read)
        return attrs.evolve(reply, unseen=aliases.words)

    def post(
        self, service: Endpoint, body: Mapping[str, Any], deadline: Deadline, turn: Turn | None, feature: str
    ) -> dict[str, Any]:
        endpoint = self._allowed(turn, service)
        aliases = self.aliases()
        redactor = self.redactor(aliases=aliases)

        def encode() -> bytes:
            return wire.to_json(redactor.value(body), _MAX_SERVICE_BYTES)

        payload = self._in_time(lambda: aliases.throughout(encode), deadline)
        return self._send(endpoint, payload, deadline, turn, [feature], lambda _: {})[1]

    def warm_up(self) -> None:
        if endpoint := self.hosting().endpoint:
            samples = [
                "compiles the usual rules: --key https://",
                consent.Request("and reads the wordlisting for prose", 99),
            ]
            self.redactor(aliases=self.aliases()).value(samples)
            client = self._client(endpoint)
            if not endpoint.is_loopback:
                client.connect()

    def close(self) -> None:
        for client in self._clients.values():
            client.close()

    def _chosen_jev(self, settings: KernelSettings) -> Hosting:
        try:
            endpoint = providers.resolve(settings.jev_provider, settings.api_endpoint, settings.jev_model)
        except JevError as error:
            return Hosting(error.reason)
        if settings.api_endpoint or settings.jev_provider != "auto" or self.intercept:
            return Hosting("endpoint_chosen" if settings.api_endpoint else "provider_chosen", endpoint)
        return Hosting("typesafe_key", endpoint) if hermes.secret(endpoint.key_variable) else Hosting("no_consent")

    def _allowed(self, turn: Turn | None, service: Endpoint | None = None) -> Endpoint:
        hosting = self.hosting(turn, service)
        if hosting.endpoint is None:
            raise JevError(hosting.reason)
        return hosting.endpoint

    def _client(self, endpoint: Endpoint) -> Client:
        from .jev.client import Client  # httpx is slow to import, and most users never need it

        key = hermes.secret(endpoint.key_variable)
        with self._lock:
            client = self._clients.get(endpoint.url)
            if client is None or client.key != key:  # a new key gets a closed breaker
                client = self._clients[endpoint.url] = Client(endpoint, key)
            return client

    def _send(
        self,
        endpoint: Endpoint,
        payload: bytes,
        deadline: Deadline,
        turn: Turn | None,
        features: Sequence[str],
        read: Callable[[Mapping[str, Any]], dict[str, Answer]],
    ) -> tuple[Reply, dict[str, Any]]:
        if consent.is_marked(payload.decode()):
            raise JevError("restricted_marking")
        if self.intercept:
            self.intercept(endpoint, payload)
            raise JevError("not_sent")
        client = self._ready_client(endpoint, deadline)
        clock, reply, reason = Deadline(0), Reply({}, provider=endpoint.name), "ok"
        try:
            body, request_id = client.post(payload, deadline)
            reply = wire.bill(endpoint, body, request_id)
            reply = attrs.evolve(reply, answers=read(body), latency_ms=clock.elapsed_ms)
        except JevError as error:
            reason = error.reason
            if reason in ACCOUNT_FAULTS and not client.breaker.is_open:
                self._tell_user(endpoint, reason, turn)
            client.breaker.failed(reason)
            raise
        else:
            client.breaker.succeeded()
            return reply, body
        finally:
            breaker = "open" if client.breaker.is_open else "closed"
            detail = {"features": list(features), "provider": endpoint.name, "breaker": breaker}
            decision: Decision[None] = Decision(
                "answered" if reason == "ok" else "failed", reason, None, detail, reply=reply
            )
            self._record(KERNEL, "request", decision, turn, clock.elapsed_ms)

    def _in_time(self, prepare: Callable[[], T], deadline: Deadline) -> T:
        """Getting a request ready counts against its deadline, unless it is only to be shown."""
        try:
            return in_background(prepare).result(None if self.intercept else deadline.remaining)
        except TimeoutError:
            raise JevError("deadline_exceeded") from None

    def _ready_client(self, endpoint: Endpoint, deadline: Deadline) -> Client:
        client = self._in_time(lambda: self._client(endpoint), deadline)  # the first loads libraries and certificates
        if deadline.expired:
            raise JevError("deadline_exceeded")
        if client.is_busy:
            raise JevError("too_many_requests")
        if not client.breaker.admits():
            raise JevError("breaker_open")
        return client

    def _tell_user(self, endpoint: Endpoint, reason: str, turn: Turn | None) -> None:
        notice = f"Switchyard: {endpoint.name} refused the request ({reason}). Run: hermes switchyard status"
        log.warning(notice)
        if turn:
            turn.lines[KERNEL] = notice


def _redacted(question: Question, redactor: Redactor) -> Question:
    instructions = redactor.value(question.instructions)
    match question:
        case Choice(_, options):
            return Choice(
                instructions,
                dict(zip(redactor.names(options), map(redactor.value, options.values()), strict=True)),
            )
        case Score(_, levels):
            return Score(instructions, redactor.value(list(levels)))
        case Noul(_, yes, no):
            return Noul(instructions, redactor.value(yes), redactor.value(no))


def _restored(answer: Answer, asked: Question, sent: Question) -> Answer:
    """The answer under the option names that the feature used, which redaction may have changed."""
    if not (isinstance(answer, ChoiceAnswer) and isinstance(asked, Choice) and isinstance(sent, Choice)):
        return answer
    names = dict(zip(sent.options, asked.options, strict=True))
    probabilities = {names[name]: probability for name, probability in answer.probabilities.items()}
    return ChoiceAnswer(names[answer.choice], probabilities, answer.confidence)
