import pytest

from hermes_switchyard.text.courtesy import is_greeting
from hermes_switchyard.text.glossary import glosses
from hermes_switchyard.text.ranking import root_of, terms


@pytest.mark.parametrize("word", ["Präsentationen", "prasentation", "pptx", "做一个幻灯片吧", "把pptx转换"])
def test_the_glossary_reads_inflections_extensions_and_unspaced_text(word):
    assert any("slides" in gloss.english for gloss in glosses(word))


def test_a_word_that_may_be_english_matches_only_a_whole_form():
    assert glosses("resumed")
    assert not glosses("resumed", inflected=False)


@pytest.mark.parametrize("word", ["policy", "hoping", "organisation", "summarise", "retries"])
def test_a_root_finds_its_word_in_raw_text(word):
    assert word.startswith(root_of(terms(word)[0]))


@pytest.mark.parametrize(("message", "greets"), [("Hiii!", True), ("bom dia", True), ("hi, list my files", False)])
def test_a_greeting_is_nothing_but_a_greeting(message, greets):
    assert is_greeting(message) is greets
