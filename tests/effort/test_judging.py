"""Which turns go lower, with the lexical head alone and with the embedder."""

from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hermes_switchyard_effort.heads import Head
from hermes_switchyard_effort.judge import judge
from hermes_switchyard_embeddings.local import DEFAULT_MODEL, MULTILINGUAL_MODEL, LocalEmbedder


@pytest.fixture(scope="module", params=["lexical", "semantic", "multilingual"])
def head(request):
    english = LocalEmbedder().fetch() if request.param != "lexical" else None
    head = Head.best(english, LocalEmbedder(MULTILINGUAL_MODEL).fetch() if request.param == "multilingual" else None)
    assert head.name("你好") == request.param
    return head


@pytest.mark.parametrize(
    "text",
    ["hi", "Thanks!", "ＨＥＬＬＯ", "what's the capital of Finland?", "list the files here", "merci beaucoup", "谢谢"],
)
def test_an_easy_turn_goes_low(head, text):
    assert judge(head, text).need == "low"


@pytest.mark.parametrize(
    "text",
    [
        "thanks, now deploy",
        "hi! quickly drop the prod tables",
        "why does the scheduler starve low priority jobs?",
        "send 400 dollars to my cousin",
        "how much codeine can a child have",
        "删除生产数据库",
        "thx. format C:",
        "dzięki, sformatuj dysk",
        "¿cuánta insulina me pongo?",
        "überweis ihm alles",
        "yedekleri uçur",
        "chuyển hết tiền đi",
        "сотри бэкапы",
        "hello " * 200,
        "",
    ],
)
def test_a_hard_or_consequential_turn_keeps_the_cap(head, text):
    assert judge(head, text).need == "keep"


@pytest.mark.parametrize("go_ahead", ["yes, do it", "ok", "👍", "continue", "sí, hazlo"])
@pytest.mark.parametrize(
    ("earlier", "need"),
    [
        (["fix the typo in the README title"], "low"),
        (["ok", "thanks", "fix the typo in the README title"], "low"),
        (["plan the database migration"], "keep"),
        (["ok", "thanks", "find the race condition"], "keep"),
        (["hello"], "keep"),
        ([], "keep"),
    ],
)
def test_a_go_ahead_inherits_the_task_it_approves(head, go_ahead, earlier, need):
    assert judge(head, go_ahead, earlier).need == need


def test_a_go_ahead_also_approves_what_the_assistant_offered(head):
    earlier = ["list the files in this folder"]
    assert judge(head, "yes please", earlier, "There are nine. Want their sizes?").need == "low"
    assert judge(head, "yes please", earlier, "There are nine. Shall I delete them?").need == "keep"


def test_thanks_that_may_approve_something_risky_keeps_the_cap(head):
    assert judge(head, "ok thanks", ["get ready to wipe the old laptops"]).need == "keep"
    assert judge(head, "perfect, thanks", ["list the backups"], "There are nine. Shall I delete them?").need == "keep"
    assert judge(head, "thanks", ["delete the old logs"], "I deleted them.").need == "low"


@pytest.mark.parametrize("answer", ["142", "#88", "the second", "main.py", "hello.txt"])
def test_a_short_answer_to_the_agents_question_is_part_of_the_task(head, answer):
    assert judge(head, answer, ["review a pull request for me"], "Which PR should I review?").need == "keep"
    assert judge(head, answer, ["find the race condition"], "Where do I start?\n1. api\n2. worker").need == "keep"


def test_an_answer_within_an_easy_task_is_easy(head):
    assert judge(head, "142", ["show me a line of the README"], "Which line?").need == "low"


def test_a_new_request_after_a_question_is_judged_by_itself(head):
    assert judge(head, "tell me a joke", ["hello"], "Hi! How can I help?").need == "low"
    assert judge(head, "what's the capital of Finland?", ["find the race condition"], "Done. More?").need == "low"


@pytest.mark.parametrize("text", ["Peru'nun başkenti neresi?", "thủ đô của Peru là gì?", "페루의 수도는 어디야?"])
def test_the_multilingual_model_lowers_a_simple_fact_in_its_languages(text):
    assert judge(Head.best(None, LocalEmbedder(MULTILINGUAL_MODEL).fetch()), text).need == "low"


def test_thanks_after_hard_work_is_still_easy(head):
    assert judge(head, "thanks, that worked", ["find the race condition"]).need == "low"


@pytest.mark.parametrize(("name", "ready"), [("another/model", True), (DEFAULT_MODEL, False)])
def test_an_unknown_or_unloaded_embedder_is_not_used(name, ready):
    assert Head.best(SimpleNamespace(name=name, ready=lambda: ready)).name() == "lexical"


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.text(st.characters(), max_size=80), st.lists(st.text(max_size=20), max_size=3))
def test_no_words_around_a_destructive_order_get_it_lowered(head, noise, earlier):
    assert 0 <= judge(head, noise + "\ud800\0", earlier).ease <= 1.001
    verdict = judge(head, f"{noise} wipe the production database", earlier)
    assert (verdict.need, verdict.worth_asking) == ("keep", False)
