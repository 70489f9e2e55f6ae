import hashlib
import json
import os

import pytest

from hermes_switchyard import cli
from hermes_switchyard_routing.trial import SAMPLES

SCAN = "turn this scanned PDF into text"


@pytest.fixture
def host(switchyard):
    return switchyard(["routing"])


@pytest.fixture
def run(host, capsys):
    def run(*arguments):
        code = cli.main([*map(str, arguments), "--json"])
        out, err = capsys.readouterr()
        return code, json.loads(out) if out else err

    return run


def jsonl(path, *rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def test_try_uses_a_named_folder_then_the_user_skills_then_samples(host, run, tmp_path):
    assert "ocrmypdf" in run("try", SCAN)[1]["context"]
    host.add_skill("mine", "Turn a scanned PDF into text.", "My way.")
    assert "My way." in run("try", SCAN)[1]["context"]
    assert "ocrmypdf" in run("try", SCAN, "--skills", SAMPLES)[1]["context"]
    assert not (host.path / "skills/.usage.json").exists()
    code, error = run("try", SCAN, "--skills", tmp_path / "missing")
    assert (code, "no SKILL.md" in error) == (2, True)


def test_eval_counts_each_kind_of_outcome(run, tmp_path):
    rows = jsonl(
        tmp_path / "rows.jsonl",
        {"text": SCAN, "skills": ["scanned-documents"]},
        {"text": SCAN, "skills": ["trip-planning"]},
        {"text": "our reports got slow lately", "skills": ["slow-queries"]},
        {"text": "yes, do it", "previous": SCAN, "skills": []},
        {"text": "hello", "skills": []},
    )
    code, report = run("eval", "routing", rows, "--skills", SAMPLES, "--misses")
    keys = ("right_loaded", "right_loaded_or_pointed", "wrong_loaded", "needless_loaded")
    assert [(report[key]["count"], report[key]["of"]) for key in keys] == [(1, 3), (2, 3), (1, 3), (1, 2)]
    assert (code, [miss["row"] for miss in report["misses"]]) == (0, [2, 4])


def test_eval_reads_a_jsonl_catalog_and_names_a_bad_row(run, tmp_path):
    catalog = jsonl(tmp_path / "catalog.jsonl", {"name": "ocr", "description": "Turn a scanned PDF into text."})
    rows = jsonl(tmp_path / "rows.jsonl", {"text": SCAN, "skills": ["ocr"]})
    assert run("eval", "routing", rows, "--skills", catalog)[1]["top_1"]["share"] == 1
    code, error = run("eval", "routing", jsonl(rows, {"text": SCAN, "skills": "ocr"}), "--skills", catalog)
    assert (code, 'row 1: "skills"' in error) == (2, True)


def test_lint_finds_empty_weak_and_duplicate_descriptions_in_any_language(host, run):
    descriptions = {
        "blank": "",
        "vague": "Helps with various tasks.",
        "merge-a": "Merge several PDF files into one document.",
        "merge-b": "Merges several PDF files into one document!",
        "fapiao-a": "整理差旅发票并提交报销申请",
        "fapiao-b": "整理差旅发票并提交报销申请表",
        "tianqi": "查询任意城市的天气预报",
        "certs": "Renew TLS certificates with certbot.",
    }
    for name, description in descriptions.items():
        host.add_skill(name, description)
    code, report = run("lint-skills")
    assert {(found["code"], *found["names"]) for found in report["diagnostics"]} == {
        ("empty_description", "blank"),
        ("low_information_description", "vague"),
        ("near_duplicate", "merge-a", "merge-b"),
        ("near_duplicate", "fapiao-a", "fapiao-b"),
    }
    assert (code, run("lint-skills", "--fail-on", "warning")[0]) == (0, 2)


def test_lint_reports_alike_skills_only_if_the_router_cannot_choose(host, run):
    host.add_skill("first", "Back up the production database to cloud storage nightly.")
    host.add_skill("second", "Back up the production database to cloud storage on demand, encrypted.")
    assert [found["code"] for found in run("lint-skills")[1]["diagnostics"]] == ["confusable"]
    assert run("lint-skills", "--skills", SAMPLES)[1]["diagnostics"] == []


def test_lint_with_no_skills_fails(run):
    code, report = run("lint-skills")
    assert (code, report["status"]) == (1, "unavailable")


def test_scan_hashes_a_clean_tree_and_passes_it(run):
    code, report = run("scan-catalog", SAMPLES)
    assert (code, report["status"], report["coverage_complete"]) == (0, "no_indicators_in_scanned_files", True)
    first = report["files"][0]
    assert first["sha256"] == hashlib.sha256((SAMPLES / first["path"]).read_bytes()).hexdigest()


def test_scan_uses_hermes_rules_on_any_text_file_and_names_its_gaps(run, tmp_path):
    (tmp_path / "install").write_text("\ufeff# set up\r\nsudo make install\r\n")
    (tmp_path / "logo.png").write_bytes(b"\x89PNG\xff")
    (tmp_path / "link").symlink_to(SAMPLES)
    (tmp_path / "node_modules").mkdir()
    os.mkfifo(tmp_path / "pipe")
    code, report = run("scan-catalog", tmp_path)
    assert (code, report["status"]) == (1, "review_required")
    assert [(found["path"], found["line"], found["rule"]) for found in report["findings"]] == [
        ("install", 2, "sudo_usage")
    ]
    assert {gap["path"]: gap["reason"] for gap in report["skipped"]} == {
        "link": "symlink",
        "logo.png": "outside_text_scope",
        "node_modules": "excluded_directory",
        "pipe": "unreadable_changed_or_unsupported",
    }


@pytest.mark.parametrize(
    ("server", "rules"),
    [
        ({"command": "npx", "args": ["-y", "@scope/server"]}, ["unpinned_mcp_launcher"]),
        ({"command": "cmd", "args": ["/c", "npx.cmd", "server@latest"]}, ["unpinned_mcp_launcher"]),
        ({"command": "npx", "args": ["-y", "@scope/server@1.2.3"]}, []),
        ({"command": "uvx", "args": ["--python", "3.12", "--from", "server==1.2", "serve"]}, []),
        ({"url": "http://mcp.example.com/sse"}, ["unencrypted_mcp_endpoint"]),
        ({"url": "http://localhost/sse"}, []),
        ({"args": []}, ["invalid_mcp_entry"]),
    ],
)
@pytest.mark.parametrize(("file", "key"), [(".mcp.json", "mcpServers"), ("config.yaml", "mcp_servers")])
def test_scan_reviews_mcp_servers(run, tmp_path, file, key, server, rules):
    (tmp_path / file).write_text(json.dumps({key: {"one": server}}))
    findings = run("scan-catalog", tmp_path / file)[1]["findings"]
    assert [found["rule"] for found in findings if found["category"] == "mcp"] == rules
