"""Our client and our stand-in server against TypeSafe's own SDK."""

import pytest
import typesafe_sdk as sdk

from hermes_switchyard import Choice, Noul, Score

STATE = {"request": "merge these two PDFs"}
OPTIONS = {"pdf": "Edit PDF files", "git": None}
LEVELS = ["Small talk", "One step", "Several steps"]
OURS = {
    "skill": Choice("Which?", OPTIONS),
    "depth": Score("How hard?", LEVELS),
    "risky": Noul("Risky?", "Lost", "Kept"),
}
THEIRS = {
    "skill": sdk.Choice(instructions="Which?", criteria=OPTIONS),
    "depth": sdk.Score(instructions="How hard?", criteria=LEVELS),
    "risky": sdk.Noul(instructions="Risky?", criteria={"true": "Lost", "false": "Kept"}),
}


@pytest.fixture
def official(jev):
    options = {"model": "jev-latest", "compression": False, "retry": sdk.RetryPolicy(max_retries=0)}
    with sdk.TypeSafeClient(api_key="a-key", base_url=jev.origin, **options) as client:
        yield client


def test_both_clients_send_the_same_request_and_read_the_same_answers(switchyard, jev, official, monkeypatch):
    monkeypatch.setenv("SWITCHYARD_ENDPOINT_API_KEY", "a-key")
    jev.answers = {"skill": "git", "depth": 2, "risky": 0.03}

    theirs = official.system_one(STATE, THEIRS).answers
    ours = switchyard(jev=jev).kit("any").ask(STATE, OURS, deadline=10)

    assert jev.requests[0] == jev.requests[1]
    assert jev.headers[0]["authorization"] == jev.headers[1]["authorization"]
    assert ours.choice("skill").choice == theirs["skill"].choice == "git"
    assert ours.choice("skill").probabilities == theirs["skill"].probabilities
    assert ours.score("depth").score == theirs["depth"].score
    assert ours.noul("risky") == theirs["risky"].noul == 0.03


@pytest.mark.parametrize(
    ("status", "error"), [(401, sdk.TypeSafeAuthenticationError), (429, sdk.TypeSafeRateLimitError)]
)
def test_the_sdk_understands_the_stand_ins_errors(jev, official, status, error):
    jev.fault = status
    with pytest.raises(error):
        official.system_one(STATE, THEIRS)
