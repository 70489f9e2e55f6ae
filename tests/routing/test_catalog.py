import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hermes_switchyard_routing.catalog import snapshot
from hermes_switchyard_routing.catalog.files import read_skill
from hermes_switchyard_routing.offer import Offer
from hermes_switchyard_routing.ranking import lexicon, weights
from hermes_switchyard_routing.ranking.index import Index
from hermes_switchyard_routing.ranking.request import read
from hermes_switchyard_routing.skill import Skill
from hermes_switchyard_routing.trial import SAMPLES

SKILLS = [read_skill(str(path)) for path in sorted(SAMPLES.glob("*/SKILL.md"))]
OFFER = Offer.of(SKILLS, None)


@pytest.mark.parametrize(("mark", "newline"), [("", "\n"), ("\ufeff", "\r\n"), ("", "\r")])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, mark, newline):
    text = "---\nname: café\ndescription: Use when: it rains\n---\n\nBody.\n"
    (tmp_path / "SKILL.md").write_bytes((mark + text.replace("\n", newline)).encode())
    skill = read_skill(str(tmp_path / "SKILL.md"))
    assert (skill.name, skill.description, skill.body) == ("café", "Use when: it rains", "Body.\n")


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.lists(st.booleans(), min_size=len(SKILLS), max_size=len(SKILLS)))
def test_dropping_skills_from_an_index_equals_indexing_the_rest(kept):
    shrunk = OFFER.router.index.only(np.array(kept))
    fresh = Index.of(skill for skill, keep in zip(SKILLS, kept, strict=True) if keep)
    assert np.array_equal(shrunk.keys, fresh.keys)
    assert np.array_equal(shrunk.lengths, fresh.lengths)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.text(st.characters()) | st.sampled_from(["scan", "pdf", "docker", "\n\n"])).map(" ".join))
def test_any_message_gives_ordered_probabilities(message):
    probabilities = [match.probability for match in OFFER.rank(read(message)).matches]
    assert probabilities == sorted(probabilities, reverse=True)
    assert 0 <= sum(probabilities) <= 1.0001


def test_a_typo_still_finds_the_skill():
    assert OFFER.rank(read("update the chnagelog")).matches[0].skill.name == "release-notes"


def test_only_changed_files_are_read_again_and_a_damaged_cache_is_ignored(tmp_path, monkeypatch):
    shutil.copytree(SAMPLES, tmp_path / "skills")
    source, cache = snapshot.Source({str(tmp_path / "skills"): 1}), tmp_path / "index.zip"
    snapshot.save(snapshot.take(source, None), cache)
    edited = tmp_path / "skills/release-notes/SKILL.md"
    edited.write_text("New text.")
    reads = []
    monkeypatch.setattr(snapshot, "read_skill", lambda path: reads.append(path) or read_skill(path))
    assert len(snapshot.take(source, snapshot.load(cache)).skills) == len(SKILLS)
    assert reads == [str(edited)]
    whole = cache.read_bytes()
    for damaged in (b"", b"nonsense", whole[: len(whole) // 2], whole[:900] + b"xx" + whole[902:]):
        cache.write_bytes(damaged)
        assert snapshot.load(cache) is None


def test_examples_belong_to_hermes_skill_and_not_to_its_name():
    assert lexicon.examples(Skill("maps", "Geocode, POIs, routes, timezones via OpenStreetMap/OSRM.")).requests
    assert not lexicon.examples(Skill("maps", "Generate dungeon maps for a tabletop game.")).requests


def test_an_embedder_that_no_weights_were_fitted_to_is_not_used():
    class Other:
        name = "another/model"

        def ready(self):
            return True

    assert weights.usable(Other()) is None
    assert Offer.of(SKILLS, Other()).rank(read("ocr this scan")).basis == "lexical"


def test_an_index_with_the_first_release_stems_is_rebuilt_from_the_skills(switchyard):
    host = switchyard(["routing"])
    stored = host.kit("routing").data_dir / "index.zip"
    shutil.copy(Path(__file__).parent / "data/index-2.zip", stored)
    shutil.copytree(SAMPLES, host.path / "skills", dirs_exist_ok=True)
    assert snapshot.load(stored) is None
    assert '<skill name="scanned-documents">' in host.turn("get the text out of these scanned contracts").context
    assert len(snapshot.load(stored).skills) == len(SKILLS)
