"""A message that is not in English is ranked by the multilingual model, and an English one as without it."""

import shutil

import pytest

from hermes_switchyard_routing.trial import SAMPLES


@pytest.fixture
def start(switchyard):
    def start(languages):
        host = switchyard(["routing", "embeddings"], {"languages": languages})
        shutil.copytree(SAMPLES, host.profile.home / "skills", dirs_exist_ok=True)
        host.prepare()
        return host

    return start


@pytest.mark.parametrize(
    ("message", "skill"),
    [
        ("lên kế hoạch cho chuyến du lịch ba ngày ở Huế", "trip-planning"),
        ("veritabanı sorgusu çok yavaş, hızlandır", "slow-queries"),
        ("قص أول عشر ثوان من الفيديو", "video-editing"),
    ],
)
def test_the_skill_is_found_in_a_language_that_shares_no_word_with_it(start, message, skill):
    assert skill in start("all").turn(message).context


def test_an_english_message_gets_what_it_gets_without_the_model(start):
    def receipt(languages):
        host = start(languages)
        host.turn("turn this scanned PDF into text")
        return host.receipts("routing")[-1]

    both, english = receipt("all"), receipt("en")
    assert (both.outcome, both.detail) == ("loaded", english.detail)
