"""The multilingual model, and which profiles and messages get it."""

import sqlite3
from contextlib import closing

import pytest

from hermes_switchyard import MultilingualEmbedder, embedder_for, embedders
from hermes_switchyard.text.language import is_english
from hermes_switchyard_embeddings import model_files
from hermes_switchyard_embeddings.local import DEFAULT_MODEL, MULTILINGUAL_MODEL, LocalEmbedder, ModelError

GERMAN = ["kannst du das bitte noch einmal prüfen", "wie wird das Wetter morgen", "schreib mir eine kurze Antwort"]
ENGLISH = ["run the linter", "why is the build red?", "git push origin main", "open café_menu.txt"]


@pytest.fixture(scope="module")
def multilingual():
    return LocalEmbedder(MULTILINGUAL_MODEL).fetch()


@pytest.fixture(autouse=True)
def english_locale(monkeypatch):
    monkeypatch.setenv("LANGUAGE", "en_GB")


def write_history(host, messages):
    with closing(sqlite3.connect(host.kit("embeddings").home / "state.db")) as history, history:
        history.execute("CREATE TABLE sessions AS SELECT 's' AS id, 'cli' AS source")
        history.execute("CREATE TABLE messages (id INTEGER PRIMARY KEY, session_id, role, content)")
        history.executemany("INSERT INTO messages VALUES (NULL, 's', 'user', ?)", zip(messages))


def models(host):
    return [embedder.name for embedder in embedders(host.kit("embeddings"))]


def test_it_gives_the_vector_of_the_unquantised_model(multilingual):
    vector = multilingual.embed("Lösche alle Backups auf dem Produktionsserver")
    assert vector[:6] == pytest.approx([0.0147, -0.0348, 0.0844, 0.0252, 0.0213, -0.0283], abs=0.015)


@pytest.mark.parametrize("text", ["给植物浇水", "полей цветы", "اسقِ النباتات", "tưới cây đi", "식물에 물을 줘"])
def test_a_translation_is_nearer_than_another_subject(multilingual, text):
    same, other = multilingual.embed_many(["water the plants", "restart the server"]) @ multilingual.embed(text)
    assert same > other + 0.05


@pytest.mark.parametrize("text", ["", "\0\ud800", "語" * 1_000_000], ids=["empty", "broken", "huge"])
def test_any_text_gets_a_unit_vector(multilingual, text):
    vector = multilingual.embed(text)
    assert vector @ vector == pytest.approx(1)


def test_files_that_are_not_the_pinned_ones_are_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    repository = tmp_path / f"models--{MULTILINGUAL_MODEL.replace('/', '--')}"
    (folder := repository / "snapshots" / model_files.PINS[MULTILINGUAL_MODEL].revision).mkdir(parents=True)
    (folder / "sentencepiece.bpe.model").write_text("other")
    (folder / "model.safetensors").write_text("other")
    assert "pinned SHA-256" in str(LocalEmbedder(MULTILINGUAL_MODEL).problem())


@pytest.mark.parametrize("text", [*GERMAN, "请看notes.md", "tolong periksa berkas ini", "bunu yarın gönderir misin"])
def test_another_language_is_told_from_english(text):
    assert not is_english(text)


@pytest.mark.parametrize("text", [*ENGLISH, "", "142", "👍", "what does 猫 mean in this sentence?"])
def test_english_and_what_is_in_no_language_stay_with_the_english_model(text):
    assert is_english(text)


def test_each_message_gets_the_model_for_its_language(switchyard, multilingual):
    host = switchyard(["embeddings"], {"languages": "all"})
    host.prepare()
    kit = host.kit("embeddings")
    assert embedder_for(kit, GERMAN[0]).name == MULTILINGUAL_MODEL
    assert embedder_for(kit, ENGLISH[0]).name == DEFAULT_MODEL


def test_an_english_user_does_not_load_it_even_if_it_is_on_the_machine(switchyard, multilingual):
    host = switchyard(["embeddings"])
    write_history(host, [*ENGLISH * 10, GERMAN[0]])
    host.prepare()
    assert models(host) == [DEFAULT_MODEL]


@pytest.mark.parametrize(("languages", "count"), [("auto", 2), ("en", 1)])
def test_a_locale_adds_it_unless_the_user_chose_english(switchyard, monkeypatch, languages, count):
    monkeypatch.setenv("LANGUAGE", "pt_BR:en")
    host = switchyard(["embeddings"], {"languages": languages})
    host.prepare()
    assert len(models(host)) == count


def test_a_history_in_another_language_is_named_by_status_and_followed_by_setup(switchyard):
    host = switchyard(["embeddings"])
    write_history(host, [*ENGLISH * 3, *GERMAN])
    ((_, (_, check)),) = host.profile.calls.gather("status")
    assert "3 of your latest 15 messages" in check.detail
    host.prepare()
    assert models(host) == [DEFAULT_MODEL, MULTILINGUAL_MODEL]


def test_without_its_files_the_english_model_reads_everything(switchyard, monkeypatch):
    def offline(source, again):
        raise ModelError("no network")

    locate = model_files.locate
    monkeypatch.setattr(model_files, "locate", lambda source: None if source == MULTILINGUAL_MODEL else locate(source))
    monkeypatch.setattr(model_files, "download", offline)
    host = switchyard(["embeddings"], {"languages": "all"})
    host.prepare()
    kit = host.kit("embeddings")
    assert not kit.service(MultilingualEmbedder).ready()
    assert embedder_for(kit, GERMAN[0]).name == DEFAULT_MODEL
    ((_, (_, check)),) = host.profile.calls.gather("status")
    assert check.fix == "hermes switchyard setup"
