import json
from types import SimpleNamespace

import pytest

from hermes_switchyard import HostedRanker, hookimpl

SCAN = "turn this scanned PDF into text"
VAGUE = "our reports got slow lately"


def agree(jev, skill):
    jev.decide = lambda state, name, question: skill if question["type"] == "choice" else 0.95


def test_a_sure_device_asks_nothing(routed, jev):
    host = routed(jev=jev)
    for message in (SCAN, "thanks!", "what is the capital of Peru"):
        host.turn(message)
    assert jev.requests == []


@pytest.mark.parametrize("skill", ["slow-queries", "trip-planning"])
def test_an_unsure_turn_takes_jev_choice_from_one_request(routed, jev, decided, skill):
    agree(jev, skill)
    host = routed({"automatic_skill_deadline_seconds": 20}, jev=jev)
    assert f'<skill name="{skill}">' in host.turn(VAGUE).context
    assert decided(host) == ("loaded", "hosted_selection")
    [request] = jev.requests
    assert [question["type"] for question in request["questions"].values()] == ["choice", *["noul"] * 4]


@pytest.mark.parametrize("doubt", ["needs_skill", "fit_0"])
def test_jev_doubt_is_final(routed, jev, decided, doubt):
    agree(jev, "slow-queries")
    jev.answers[doubt] = 0.1
    host = routed({"automatic_skill_deadline_seconds": 20}, jev=jev)
    assert host.turn(VAGUE).context == ""
    assert decided(host) == ("nothing", "hosted_abstention")


@pytest.mark.parametrize("fault", ["hang", 500, "nonsense"])
def test_a_failing_jev_leaves_the_turn_plain(routed, jev, fault):
    host = routed(jev=jev)
    jev.fault = fault
    assert host.turn(VAGUE).context == ""


@pytest.mark.parametrize(
    ("detail", "sent"), [("names", [False, False]), ("descriptions", [True, False]), ("excerpt", [True, True])]
)
def test_only_the_chosen_detail_leaves_and_no_history(routed, jev, detail, sent):
    host = routed({"automatic_skill_hosted_detail": detail, "automatic_skill_deadline_seconds": 20}, jev=jev)
    host.histories["session"].append({"role": "user", "content": "an earlier aardvark"})
    host.turn(VAGUE)
    wire = json.dumps(jev.requests)
    assert ["choose indexes" in wire, "EXPLAIN" in wire] == sent
    assert "aardvark" not in wire


@pytest.mark.parametrize(
    "settings",
    [
        {"automatic_skill_routing_mode": "local_only"},
        {"automatic_skill_routing_mode": "local-only"},
        {"automatic_skill_public_or_sanitized_data_ack": False},
        {"automatic_skill_consumer_mode": "advisory"},
        {"public_or_sanitized_data_ack": False},
    ],
)
def test_local_settings_send_nothing_and_still_point(routed, jev, settings):
    host = routed(settings | {"automatic_skill_jev_mode": "always"}, jev=jev)
    assert "`slow-queries`" in host.turn(VAGUE).context
    assert host.call_tool("jev_skill_select", {"task": VAGUE})["tier"] == "device"
    assert jev.requests == []


def test_always_asks_even_when_sure(routed, jev):
    agree(jev, "scanned-documents")
    host = routed({"automatic_skill_jev_mode": "always", "automatic_skill_deadline_seconds": 20}, jev=jev)
    assert "ocrmypdf" in host.turn(SCAN).context
    assert len(jev.requests) == 1


def test_a_catalog_past_jev_limit_offers_its_best(routed, jev):
    host = routed({"automatic_skill_jev_mode": "always", "automatic_skill_deadline_seconds": 20}, jev=jev)
    for number in range(300):
        host.add_skill(f"a-{number}", f"Calibrate instrument number {number}.")
    host.prepare()
    host.turn(VAGUE)
    options = list(jev.requests[0]["questions"]["routing.skill"]["criteria"])
    assert (len(options), options[0]) == (255, "slow-queries")


class Ranker:
    def __init__(self, favourite):
        self.favourite, self.documents = favourite, []

    def index(self, documents):
        self.documents += documents
        return True

    def rank(self, turn, documents, deadline):
        self.documents += documents
        return self.favourite and [0.7 if text.startswith(self.favourite) else 0.1 for text in documents]


def offering(ranker):
    return {"ranker": SimpleNamespace(services=hookimpl(lambda: {HostedRanker: ranker}))}


def test_a_hosted_ranker_finds_what_words_miss_from_summaries_alone(routed):
    ranker = Ranker("trip-planning")
    assert "`trip-planning`" in routed(modules=offering(ranker)).turn("Japan in spring, help").context
    assert "ocrmypdf" not in "".join(ranker.documents)


def test_a_failing_hosted_ranker_leaves_it_to_the_device(routed):
    assert "ocrmypdf" in routed(modules=offering(Ranker(None))).turn(SCAN).context


def test_local_only_never_touches_a_hosted_ranker(routed):
    ranker = Ranker("trip-planning")
    routed({"automatic_skill_routing_mode": "local_only"}, modules=offering(ranker)).turn(VAGUE)
    assert ranker.documents == []
