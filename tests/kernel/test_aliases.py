"""What leaves keeps only the words that are shown to be ordinary."""

import json
from pathlib import Path

import pytest

from hermes_switchyard import Choice, Noul, hermes
from hermes_switchyard.egress.aliases import Aliases
from hermes_switchyard.egress.redaction import Redactor
from hermes_switchyard.testing.planted import marked_messages

DATA = Path(__file__).parent / "data"
MADE_OF_WORDS = {"Fluffy", "Winter-is-coming", "purple monkey dishwasher", "summer", "Tigerlily", "sixteen byte k3y"}


@pytest.mark.parametrize("form", [str, lambda text: json.dumps({"output": text}, ensure_ascii=False)])
def test_only_a_password_of_dictionary_words_gets_out_through_a_tool(form):
    messages = [message for path in DATA.glob("secrets_*.txt") for message in marked_messages(path)]
    sent = (Redactor(hermes.scrubber(), aliases=Aliases()).text(form(message.text)) for message in messages)

    leaked = {message.secrets[0] for message, text in zip(messages, sent, strict=True) if message.shows_in(text)}

    assert leaked <= MADE_OF_WORDS


@pytest.mark.parametrize(
    "text",
    [
        "I can't log in since the update, and the reset link has expired. Is this a phishing attempt?",
        "Photosynthesis in dragonfly habitats near Tromsø, by Quillon",
        "Revenue was $1250300.50 on 2026-03-02, up from 900000, in 48213 orders",
        "Bitte die Rechnung herunterladen, danach zusammenfassen",
        "git clone git@example.com:team/somelibrary.git && kubeadm reset --force",
        'File "/srv/myproject/urlutils.py", line 1204, in getItemName: TypeError in Base64Encoder',
        "1203|if not key:\n1204|    return None",
    ],
)
def test_ordinary_text_leaves_as_it_is(text):
    assert Aliases().text(text) == text


def test_equal_words_share_an_alias_across_a_request_and_the_answer_has_the_real_name(switchyard, jev):
    jev.decide = lambda state, name, question: list(question["criteria"])[1]
    state = {"goal": "Open order 7K2M9QX4 for ann@example.com", "note": "bob@example.com asked for songbookery"}
    options = {"88213377": "bob@example.com", "7K2M9QX4": "ann@example.com", "songbookery": None}

    reply = switchyard(jev=jev).kit("any").ask(state, {"q": Choice("Which?", options)}, deadline=10)

    (sent,) = jev.requests
    assert sent["state"] == {
        "goal": "Open order [id 1] for [name 2]@example.com",
        "note": "[name 3]@example.com asked for songbookery",
    }
    assert sent["questions"]["q"]["criteria"]["[id 1]"] == "[name 2]@example.com"
    assert (reply.choice("q").choice, reply.unseen) == ("7K2M9QX4", ("7K2M9QX4", "ann", "bob", "88213377"))


def test_what_is_stored_keeps_its_ids(switchyard, jev):
    kit, text = switchyard(jev=jev).kit("any"), "commit 9c1185a5c5e9 by ann@example.com"
    kit.ask(text, {"q": Noul("?")}, deadline=10)

    assert (kit.redact(text), kit.redact(text, leaving=True)) == (text, jev.requests[0]["state"])
    assert jev.requests[0]["state"] == "commit [id 1] by [name 2]@example.com"


def test_a_word_is_aliased_before_the_text_that_puts_it_in_doubt_too(switchyard, jev):
    state = ["Hollyhock", "it may be Hollyhock, if that unlocks it"]

    switchyard(jev=jev).kit("any").ask(state, {"q": Noul("?")}, deadline=10)

    assert jev.requests[0]["state"] == ["[word 1]", "it may be [word 1], if that unlocks it"]


def test_a_turn_gives_up_an_uncommon_name_unless_a_skill_has_it():
    aliases = Aliases(["zendesk-tickets"])
    assert aliases.text("Try Snowdonia, then Zendesk", is_prose=True) == "Try [word 1], then Zendesk"


def test_a_secret_that_the_scrubber_has_just_learned_is_masked_in_a_text_seen_before():
    learned = []

    def scrub(text):
        return text.replace(learned[0], "***") if learned else text

    assert Redactor(scrub, aliases=Aliases()).text("the page says garden") == "the page says garden"
    learned.append("garden")
    assert "garden" not in Redactor(scrub, aliases=Aliases()).text("the page says garden")
