import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hermes_switchyard import Choice, Noul, Score
from hermes_switchyard.egress.jev import wire
from hermes_switchyard.egress.jev.providers import PROVIDERS

CHOICE = Choice("Which?", {"a": None, "b": None})
MANY = Choice("Which?", dict.fromkeys(map(str, range(40))))
SCORE = Score("How much?", ["low", "high"])
NOUL = Noul("Is it?")


def choice(winner, **probabilities):
    return {"type": "choice", "choice": winner, "probabilities": probabilities}


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        (NOUL, {"type": "noul", "noul": 1}),
        (CHOICE, choice("a", b=0, a=1)),
        (CHOICE, choice("b", a=0.5, b=0.49)),
        (CHOICE, {"type": "choice", "choice": "a"}),
        (MANY, choice("0", **dict.fromkeys(MANY.options, 0.02) | {"0": 0.15})),
        (SCORE, {"type": "score", "score": 0.4, "probabilities": {"1": 0.4, "0": 0.6}}),
    ],
    ids=["integer", "any order", "rounded tie", "no probabilities", "rounded over many options", "score"],
)
def test_valid_answers_are_kept(question, answer):
    assert list(wire.answers({"answers": {"q": answer}}, {"q": question})) == ["q"]


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        (NOUL, None),
        (NOUL, {"type": "refusal"}),
        (NOUL, {"type": "noul"}),
        (NOUL, {"type": "noul", "noul": 1.2}),
        (NOUL, {"type": "noul", "noul": True}),
        (NOUL, {"type": "noul", "noul": float("nan")}),
        (NOUL, {"type": "score", "noul": 0.1, "score": 0}),
        (CHOICE, choice("c", a=0.5, b=0.5)),
        (CHOICE, choice("a", a=0.1, b=0.9)),
        (CHOICE, choice("a", a=0.9, b=0.9)),
        (CHOICE, choice("a", a=1, c=0)),
        (MANY, choice("0", **dict.fromkeys(MANY.options, 0))),
        (SCORE, {"type": "score", "score": 1.5}),
    ],
)
def test_an_absent_refused_or_malformed_answer_is_no_decision(question, answer):
    assert wire.answers({"answers": {"q": answer}}, {"q": question}) == {}


KEYS = st.sampled_from(["answers", "q", "type", "choice", "noul", "score", "probabilities", "usage", "cost", "a"])
LEAVES = st.none() | st.booleans() | st.floats() | st.integers() | KEYS
JSON = st.recursive(LEAVES, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=4))


@settings(derandomize=True, deadline=None, database=None)
@given(st.dictionaries(KEYS, JSON), st.sampled_from([CHOICE, SCORE, NOUL]))
def test_any_json_is_read_without_raising(body, question):
    assert wire.answers({"answers": {"q": body}}, {"q": question}).keys() <= {"q"}
    assert (wire.bill(PROVIDERS["openrouter"], body, None).cost or 0) >= 0


@pytest.mark.parametrize(
    ("provider", "body", "cost"),
    [
        ("typesafe", {"usage": {"input_tokens": 1_000_000}}, pytest.approx(0.042)),
        ("typesafe", {"usage": {"input_tokens": None}}, None),
        ("openrouter", {"usage": {"input_tokens": 400, "cost": 0.00002}}, 0.00002),
        ("openrouter", {"usage": {"cost": 0.000001, "is_byok": True}}, None),
        ("openrouter", {"usage": {"input_tokens": 400}}, None),
        ("opencode", {"cost": "0.00003"}, 0.00003),
    ],
)
def test_an_unknown_cost_is_never_zero(provider, body, cost):
    assert wire.bill(PROVIDERS[provider], body, None).cost == cost
