"""Jina, against a loopback stand-in for its two routes."""

import json
import time

import pytest

from hermes_switchyard import Conversation, Embedder, HostedRanker, Turn
from hermes_switchyard.testing.loopback import Loopback
from hermes_switchyard.testing.planted import planted_secrets

WORDS = ["pdf", "git", "mail"]
SKILLS = ["pdf: merge files", "git: commit changes", "mail: send messages"]


class FakeJina(Loopback):
    """A text's vector counts `WORDS`, and the reranker reverses what it is given."""

    def __init__(self):
        super().__init__()
        self.requests, self.keys, self.faults = [], set(), {}

    def serve(self, exchange):
        route, body = exchange.path.removeprefix("/v1/"), json.loads(exchange.raw)
        self.requests.append((route, body))
        self.keys.add(exchange.headers.get("Authorization"))
        if route in self.faults:
            self.faults[route](exchange)
        elif route == "rerank":
            indexes = reversed(range(len(body["documents"])))
            exchange.reply({"results": [{"index": at, "relevance_score": at / 10 - 0.1} for at in indexes]})
        else:
            rest = [0.01] * (body["dimensions"] - len(WORDS))
            data = [
                {"index": at, "embedding": [*map(text.count, WORDS), *rest]} for at, text in enumerate(body["input"])
            ]
            exchange.reply({"data": data[::-1], "usage": {"total_tokens": 4}})


@pytest.fixture
def jina():
    with FakeJina() as server:
        yield server


@pytest.fixture
def start(switchyard, jina, monkeypatch):
    monkeypatch.delenv("SKILL_ROUTER_RERANK", raising=False)

    def start(**settings):
        host = switchyard(["embeddings"], {"embedder": "jina", "jina_endpoint": f"{jina.origin}/v1", **settings})
        return host, host.kit("embeddings").service(HostedRanker)

    return start


@pytest.fixture
def ranker(start, jina):
    _, ranker = start()
    assert ranker.index(SKILLS)
    jina.requests.clear()
    return ranker


def rank(ranker, message, deadline=10, skills=SKILLS):
    return ranker.rank(Turn("turn", Conversation("session"), message), skills, deadline)


def routes(jina):
    return [route for route, _ in jina.requests]


def test_a_clear_winner_takes_one_request(ranker, jina):
    scores = rank(ranker, "undo my git commit")
    assert scores[1] == max(scores) > 0.99
    ((_, body),) = jina.requests
    assert (body["model"], body["task"], body["normalized"]) == (
        "jina-embeddings-v5-text-small",
        "retrieval.query",
        True,
    )


def test_the_reranker_orders_close_scores(ranker, jina):
    scores = rank(ranker, "mail the pdf")
    assert routes(jina) == ["embeddings", "rerank"]
    assert jina.requests[1][1]["model"] == "jina-reranker-v3"
    assert scores[1] == max(scores) > min(scores)


def test_the_rerank_switch_is_read_at_each_call(ranker, jina, monkeypatch):
    monkeypatch.setenv("SKILL_ROUTER_RERANK", "0")
    rank(ranker, "mail the pdf")
    monkeypatch.setenv("SKILL_ROUTER_RERANK", "1")
    rank(ranker, "git")
    assert routes(jina) == ["embeddings", "embeddings", "rerank"]


def test_a_turn_does_not_wait_for_new_skills_and_only_those_are_sent(ranker, jina):
    skills = [*SKILLS, "pdf-forms: fill in a pdf"]
    assert rank(ranker, "git", skills=skills) is None
    give_up = time.monotonic() + 20
    while rank(ranker, "git", skills=skills) is None and time.monotonic() < give_up:
        time.sleep(0.01)
    assert [body["input"] for _, body in jina.requests] == [skills[3:], ["git"]]


def test_skills_are_indexed_in_batches(start, jina):
    assert start()[1].index([f"skill {number}" for number in range(130)])
    assert [len(body["input"]) for _, body in jina.requests] == [64, 64, 2]


def test_a_word_is_aliased_before_the_text_that_puts_it_in_doubt_too(start, jina):
    assert start()[1].index(["Hollyhock", "it may be Hollyhock, if that unlocks it"])
    assert jina.requests[0][1]["input"] == ["[word 1]", "it may be [word 1], if that unlocks it"]


FAULTS = {
    "no balance": lambda exchange: exchange.reply({"code": "AUTHZ_INSUFFICIENT_BALANCE"}, 403),
    "no items": lambda exchange: exchange.reply({"data": [], "results": None}),
    "wrong size": lambda exchange: exchange.reply({"data": [{"index": 0, "embedding": [1.0]}]}),
    "no numbers": lambda exchange: exchange.reply({"data": [{"index": 0, "embedding": [None] * 1024}]}),
    "late": lambda exchange: exchange.server.closing.wait(30),
}


@pytest.mark.parametrize("route", ["embeddings", "rerank"])
@pytest.mark.parametrize("fault", FAULTS)
def test_any_failure_leaves_the_ranking_to_the_device(ranker, jina, route, fault):
    jina.faults[route] = FAULTS[fault]
    assert rank(ranker, "mail the pdf", deadline=0.3) is None


def test_the_device_embedder_is_still_offered(start):
    assert start()[0].kit("embeddings").service(Embedder) is not None


def test_the_message_is_redacted_and_cut(ranker, jina):
    planted = planted_secrets()[0]
    rank(ranker, f"git {planted.text} " + "filler " * 5_000)
    (sent,) = jina.requests[0][1]["input"]
    assert len(sent) <= 4_000
    assert not planted.shows_in(sent)


def test_nothing_is_sent_without_consent(start, ranker, jina):
    assert rank(ranker, "CONFIDENTIAL: mail the pdf") is None
    _, local = start(public_or_sanitized_data_ack=False)
    assert not local.index(SKILLS)
    assert rank(local, "git") is None
    assert not jina.requests


def test_jinas_key_goes_to_no_other_host(start, jina, monkeypatch):
    monkeypatch.setenv("JINA_API_KEY", "only-for-jina")
    assert start()[1].index(SKILLS)
    assert jina.keys == {None}


def test_status_names_an_unusable_endpoint(start):
    host, ranker = start(jina_endpoint="ftp://127.0.0.1/v1")
    ((_, checks),) = host.profile.calls.gather("status")
    assert (checks[-1].ok, rank(ranker, "git")) == (False, None)
    assert "jina_endpoint" in checks[-1].detail
