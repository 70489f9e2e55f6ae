"""The on-device embedder, with the real default model."""

import shutil
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest

from hermes_switchyard import Embedder, HostedRanker
from hermes_switchyard_embeddings import local, model, model_files, vector_store
from hermes_switchyard_embeddings.local import DEFAULT_MODEL, LocalEmbedder, ModelError

TEXTS = ["merge two PDF files", "combine PDFs into one document", "bake sourdough bread"]


@pytest.fixture
def embedder(tmp_path):
    return LocalEmbedder(cache_dir=tmp_path).fetch()


@pytest.fixture
def encoded(embedder, monkeypatch):
    """The texts that reach the model."""
    seen, encode = [], model.OnnxModel.encode
    monkeypatch.setattr(model.OnnxModel, "encode", lambda self, text: seen.append(text) or encode(self, text))
    return seen


@pytest.fixture
def folder(embedder, tmp_path):
    files = model_files.locate(DEFAULT_MODEL)
    (tmp_path / "model").mkdir()
    shutil.copy(files.tokenizer, tmp_path / "model/tokenizer.json")
    shutil.copy(files.weights, tmp_path / "model/model.onnx")
    return tmp_path / "model"


def test_similar_texts_are_close_whatever_they_are_batched_with(embedder):
    merge, combine, bake = embedder.embed_many(TEXTS)
    assert merge @ combine > 0.7 > 0.2 > merge @ bake
    assert np.array_equal(merge, embedder.embed(TEXTS[0]))


def test_threads_that_want_one_text_at_once_share_one_run(embedder, encoded):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(embedder.embed, TEXTS[:1] * 8))
    assert encoded == TEXTS[:1]


@pytest.mark.parametrize("text", ["", "\0", "lone \ud800", "word " * 10**6, "x" * 10**6, "日本語"], ids=len)
def test_any_text_gives_a_unit_vector(embedder, text):
    for vector in (embedder.embed(text), embedder.embed_many([text], cache=True)[0]):
        assert vector.dtype == np.float32
        assert np.linalg.norm(vector) == pytest.approx(1, abs=1e-5)


def test_features_share_one_embedding_of_a_message(switchyard, encoded):
    host = switchyard(["embeddings"])
    host.prepare()
    encoded.clear()
    first, second = (host.kit("embeddings").service(Embedder).embed("hello there") for _ in range(2))
    assert first is second
    assert not first.flags.writeable
    assert encoded == ["hello there"]


def test_only_new_texts_are_embedded_again(embedder, encoded, tmp_path):
    before = embedder.embed_many(TEXTS[:2], cache=True)
    later = LocalEmbedder(cache_dir=tmp_path)
    assert later.stored(TEXTS).any(axis=1).tolist() == [True, True, False]
    assert np.array_equal(later.embed_many(TEXTS, cache=True)[:2], before)
    assert encoded == TEXTS


def test_another_model_or_dimension_does_not_get_these_vectors(tmp_path):
    vector_store.VectorCache(tmp_path, "one", 2).fill(["a"], lambda texts: np.ones((1, 2), np.float32))
    missing = [vector_store.VectorCache(tmp_path, *key).read(["a"])[1] for key in [("one", 2), ("two", 2), ("one", 3)]]
    assert missing == [[], [0], [0]]


def test_the_cache_forgets_its_oldest_vectors(embedder, monkeypatch):
    monkeypatch.setattr(vector_store, "MAX_VECTORS", 2)
    embedder.embed_many(TEXTS, cache=True)
    assert embedder.stored(TEXTS).any(axis=1).tolist() == [False, True, True]


def run_sql(statement):
    def damage(path):
        with closing(sqlite3.connect(path)) as db, db:
            db.execute(statement)

    return damage


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.write_bytes(b"not a database" * 99),
        lambda path: path.write_bytes(path.read_bytes()[:20_000]),
        run_sql("UPDATE vectors SET vector = zeroblob(1536)"),
        run_sql("UPDATE vectors SET vector = 'short'"),
        run_sql("ALTER TABLE vectors DROP COLUMN checksum"),
    ],
    ids=["garbage", "truncated", "wrong bytes", "wrong type", "wrong table"],
)
def test_a_corrupt_cache_heals_itself(embedder, tmp_path, damage):
    right = embedder.embed_many(TEXTS, cache=True)
    damage(tmp_path / vector_store.FILE_NAME)
    assert np.array_equal(embedder.embed_many(TEXTS, cache=True), right)
    assert np.array_equal(embedder.stored(TEXTS), right)


def test_a_cache_that_cannot_be_written_only_costs_time(embedder, tmp_path):
    (tmp_path / "file").touch()
    vectors = LocalEmbedder(cache_dir=tmp_path / "file/cache").embed_many(TEXTS, cache=True)
    assert np.array_equal(vectors, embedder.embed_many(TEXTS))


def test_a_turn_does_not_queue_behind_an_index_build(embedder, monkeypatch):
    building, answered, encode = threading.Event(), threading.Event(), model.OnnxModel.encode
    waits = []

    def held(self, text):
        if text == "a skill":
            building.set()
            waits.append(answered.wait(20))
        return encode(self, text)

    monkeypatch.setattr(model.OnnxModel, "encode", held)
    build = threading.Thread(target=lambda: embedder.embed_many(["a skill"], cache=True))
    build.start()
    building.wait(20)
    embedder.embed("a message")
    embedder.stored(["a passage"])
    answered.set()
    build.join()
    assert waits == [True]


def test_a_folder_with_the_default_weights_goes_by_their_name(folder):
    assert LocalEmbedder(str(folder)).fetch().name == DEFAULT_MODEL
    with (folder / "model.onnx").open("ab") as weights:
        weights.write(b"\x32\x01x")  # a doc string, so the model still loads
    assert LocalEmbedder(str(folder)).fetch().name == str(folder)


def test_a_bad_folder_gives_an_error_that_names_the_cause(folder):
    (folder / "model.onnx").write_bytes(b"nonsense")
    with pytest.raises(ModelError, match="could not load the model in"):
        LocalEmbedder(str(folder)).fetch()
    (folder / "model.onnx").unlink()
    with pytest.raises(ModelError, match=r"does not hold tokenizer\.json and one of"):
        LocalEmbedder(str(folder)).fetch()


@pytest.mark.parametrize("tampered", ["tokenizer", "weights"])
def test_default_files_that_are_not_the_pinned_ones_are_refused(embedder, tmp_path, monkeypatch, tampered):
    originals = model_files.locate(DEFAULT_MODEL)
    cache = originals.tokenizer.parents[3]
    copies = originals._make(tmp_path / path.relative_to(cache) for path in originals)
    copies.weights.parent.mkdir(parents=True)
    for original, copy in zip(originals, copies, strict=True):
        shutil.copyfile(original, copy)
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    assert LocalEmbedder().problem() is None
    with getattr(copies, tampered).open("ab") as file:
        file.write(b" ")
    assert "pinned SHA-256" in str(LocalEmbedder().problem())


def test_a_library_that_does_not_import_is_named_and_nothing_is_downloaded(switchyard, embedder, monkeypatch):
    monkeypatch.setitem(sys.modules, "tokenizers", None)
    monkeypatch.setattr(model_files, "download", None)
    local._open.cache_clear()
    calls, said = switchyard(["embeddings"]).profile.calls, []
    calls.gather("prepare", progress=said.append)
    ((_, (check, _)),) = calls.gather("status")
    assert "tokenizers cannot be imported" in check.detail
    assert "tokenizers cannot be imported" in said[-1]
    assert check.fix == "hermes switchyard features embeddings off"


def test_vectors_stored_without_a_format_number_are_kept(embedder, encoded, tmp_path):
    embedder.embed_many(TEXTS, cache=True)
    run_sql("PRAGMA user_version = 0")(tmp_path / vector_store.FILE_NAME)
    assert embedder.stored(TEXTS).any(axis=1).all()


def test_only_prepare_downloads(switchyard, tmp_path, monkeypatch):
    def offline(source, again):
        asked.append(source)
        raise ModelError("no network")

    asked, said = [], []
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(model_files, "download", offline)
    host = switchyard(["embeddings"])
    calls, kit = host.profile.calls, host.kit("embeddings")
    host.turn("hello")
    calls.gather("warm_up")
    ((_, (check, _)),) = calls.gather("status")
    assert (asked, kit.service(Embedder).ready(), check.fix) == ([], False, "hermes switchyard setup")
    assert host.receipts("embeddings")[-1].reason == "model_missing"

    calls.gather("prepare", progress=said.append)
    assert asked == [DEFAULT_MODEL]
    assert "no network" in said[-1]


def test_loading_needs_no_hub_client_and_turns_telemetry_off(embedder, monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    code = (
        "import os, sys; from hermes_switchyard_embeddings.local import LocalEmbedder;"
        "print(LocalEmbedder().ready(wait=True), 'huggingface_hub' in sys.modules, os.environ['ORT_DISABLE_TELEMETRY'])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["True", "False", "1"]


def test_a_jina_key_alone_is_not_consent(switchyard, monkeypatch):
    monkeypatch.setenv("JINA_API_KEY", "for-something-else")
    assert switchyard(["embeddings"]).kit("embeddings").service(HostedRanker) is None
