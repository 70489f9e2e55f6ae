from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hermes_switchyard.text.ranking import BM25, term_counts, terms


@pytest.mark.parametrize(
    "forms",
    [
        "retry retries retried retrying",
        "create creates created creating",
        "debug debugging debugged",
        "summarize summarise summarizing summarization",
        "generate generated generation",
        "process processes processing",
        "PDF pdfs PDFs",
        "resume résumé RÉSUMÉ re\u0301sume\u0301 ｒｅｓｕｍｅ",
    ],
)
def test_forms_of_a_word_are_one_term(forms):
    assert len(set(terms(forms))) == 1


def test_stop_words_and_punctuation_are_dropped():
    assert terms("What's in the... log?") == ["log"]


@pytest.mark.parametrize("name", ["max_retry_count", "maxRetryCount", "MAX_RETRY_COUNT"])
def test_an_identifier_gives_itself_and_its_parts(name):
    assert set(terms(name)) == {*terms("max retry count"), "maxretrycount"}


def test_unspaced_scripts_give_character_pairs_beside_latin_words():
    assert terms("把PDF转换成 文") == ["把", "pdf", "转换", "换成", "文"]


def test_vowel_signs_do_not_split_a_word():
    assert terms("किताब पढ़ो") == ["किताब", "पढ़ो"]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text(st.characters()))
def test_counts_agree_with_terms_on_any_text(text):
    assert term_counts(text) == Counter(terms(text))
    assert all(terms(text))


def test_a_rare_term_outweighs_a_common_one():
    index = BM25(["server restart", "server backup", "server logs", "certificate renewal"])
    assert index.top("server certificate", limit=1)[0][0] == 3


def test_documents_that_do_not_match_are_left_out_and_ties_keep_their_order():
    index = BM25(["billing", "", "deploy", "billing"])
    assert [position for position, _ in index.top("billing")] == [0, 3]
    assert index.scores("nothing relevant") == [0, 0, 0, 0]


def test_an_empty_index_matches_nothing():
    assert BM25([]).top("anything") == BM25([""]).top("anything") == []
