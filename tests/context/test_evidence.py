import json
import random
import sqlite3
import stat
import zlib
from contextlib import closing

import pytest

from hermes_switchyard.testing.planted import planted_secrets
from hermes_switchyard_context.evidence import LIVE_SECONDS, Store, StoreError, evidence_id

LOG = "".join(f"Compiling module_{n}.c\n" for n in range(500))
TRIMMING = {"repeated_output_compaction": True}


def run(host, log=LOG, command="make", request="Build it", **fields):
    turn = host.turn(request)
    shown = turn.after_tool("terminal", {"command": command}, {"output": log, "exit_code": 0, **fields})
    turn.finish()
    return json.loads(shown)


def rehydrate(host, key, **lines):
    return host.call_tool("jev_context_rehydrate", {"evidence_id": key, **lines})


def test_a_trimmed_log_comes_back_whole_or_by_range(switchyard):
    host = switchyard(["context"], TRIMMING)
    shown = run(host, exit_code=2, error=None)
    assert (shown["exit_code"], shown["error"]) == (2, None)
    assert "lines cut: 2-497]" in shown["output"]
    assert rehydrate(host, shown["evidence_id"])["content"] == LOG
    part = rehydrate(host, shown["evidence_id"], start_line=2, end_line=3)
    assert (part["content"], part["redacted"]) == ("Compiling module_1.c\nCompiling module_2.c\n", False)
    assert rehydrate(host, shown["evidence_id"], start_line=501)["error"]["code"] == "invalid_request"
    assert rehydrate(host, "../config.yaml")["error"]["code"] == "evidence_not_found"


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"command": "cat build.log"}, "not_a_log"),
        ({"request": "Build it and show me the full output"}, "wanted_whole"),
        ({"command": "./report", "log": LOG.replace("Compiling", "customer")}, "little_to_cut"),
    ],
)
def test_output_is_left_alone_for_a_stated_reason(switchyard, options, reason):
    host = switchyard(["context"], TRIMMING)
    assert run(host, **options) == {"output": options.get("log", LOG), "exit_code": 0}
    assert [receipt.reason for receipt in host.receipts("context")] == [reason]


def test_nothing_is_cut_that_cannot_be_stored(switchyard):
    host = switchyard(["context"], TRIMMING)
    (host.kit("context").data_dir / "evidence-v1.sqlite3").mkdir()
    assert run(host)["output"] == LOG
    assert host.receipts("context")[0].reason == "store_unavailable"


def test_shadow_records_the_saving_and_stores_nothing(switchyard):
    host = switchyard(["context"], {**TRIMMING, "features": {"context": "shadow"}})
    assert run(host)["output"] == LOG
    assert host.receipts("context")[0].outcome == "trimmed"
    assert not list(host.path.rglob("evidence*"))


def test_originals_are_redacted_and_owner_only(switchyard):
    host = switchyard(["context"], TRIMMING)
    secrets = planted_secrets()
    leaks = "\n".join(secret.text for secret in secrets if "\n" not in secret.text)
    found = rehydrate(host, run(host, f"{LOG}{leaks}\n\ud800\0\n")["evidence_id"])
    assert found["redacted"]
    assert not any(secret.shows_in(found["content"]) for secret in secrets)
    assert {stat.S_IMODE(path.stat().st_mode) for path in host.kit("context").data_dir.iterdir()} == {0o600}


@pytest.mark.parametrize("body", ["", "\nMIIEvQIBADANBgkqhkiG9w0BAQEFAASC\n-----END PRIVATE KEY-----"])
def test_redaction_never_costs_a_log_its_lines(switchyard, body):
    host, log = switchyard(["context"], TRIMMING), f"Reading -----BEGIN PRIVATE KEY-----{body}\n{LOG}"
    shown = run(host, log)
    whole = rehydrate(host, shown["evidence_id"])["content"] if "evidence_id" in shown else shown["output"]
    assert whole.splitlines()[-500:] == LOG.splitlines()
    assert len(whole.splitlines()) == len(log.splitlines())


def test_a_store_that_the_first_release_wrote_still_opens(tmp_path):
    with closing(sqlite3.connect(tmp_path / "evidence-v1.sqlite3")) as released, released:
        released.execute("CREATE TABLE evidence (id TEXT PRIMARY KEY, body BLOB NOT NULL)")
        released.execute("CREATE TABLE holds (id TEXT PRIMARY KEY, until REAL NOT NULL)")
        released.execute("INSERT INTO evidence VALUES (?, ?)", (evidence_id(LOG), zlib.compress(LOG.encode())))
    store = Store(lambda: tmp_path, str, lambda: 10**6)
    assert store.read(evidence_id(LOG)) == LOG
    store.reserve("more")
    store.settle()
    assert [store.read(evidence_id(text)) for text in (LOG, "more")] == [LOG, "more"]


def test_tools_cost_little_and_nothing_when_they_have_no_use(switchyard):
    assert switchyard(["context"], {"context_working_set": False}).visible_tools() == {}
    assert list(switchyard(["context"]).visible_tools()) == ["jev_context_rehydrate"]
    schemas = switchyard(["context"], {"context_governor": True}).visible_tools().values()
    assert len(schemas) == 2
    assert len(json.dumps([{"type": "function", "function": schema} for schema in schemas])) <= 900


def test_a_full_store_evicts_only_what_no_live_conversation_points_to(tmp_path):
    now, limit = [0.0], 250_000
    store = Store(lambda: tmp_path, str, lambda: limit, lambda: now[0])
    live, lapsed, new = (random.Random(seed).randbytes(60_000).hex() for seed in range(3))
    for text in (live, lapsed):
        store.reserve(text)
        store.settle()
    with pytest.raises(StoreError, match="store_full"):
        store.reserve(new)

    now[0] = LIVE_SECONDS + 1
    store.hold([{"role": "tool", "content": json.dumps({"evidence_id": evidence_id(live)})}])
    store.reserve(new)
    store.settle()
    reopened = Store(lambda: tmp_path, str, lambda: limit)
    assert [reopened.read(evidence_id(text)) for text in (live, lapsed, new)] == [live, None, new]
    assert (tmp_path / "evidence-v1.sqlite3").stat().st_size <= limit
