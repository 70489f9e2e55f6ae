import logging

import pytest

from hermes_switchyard import cli
from hermes_switchyard_workflows.secret_values import Secrets


@pytest.fixture
def command(switchyard, tmp_path, monkeypatch, capsys):
    switchyard(["workflows"])
    monkeypatch.chdir(tmp_path)

    def command(agents, *words):
        (tmp_path / "flow.yaml").write_text(f"workflow: {{}}\nagents: {agents}", encoding="utf-8")
        return cli.main(words), *capsys.readouterr()

    return command


def test_validate_warns_of_an_agent_that_never_runs_and_shows_its_name_as_text(command):
    code, out, err = command('[{name: a, prompt: x}, {name: "b\\e[2J", prompt: y}]', "validate", "flow.yaml")
    assert (code, out) == (0, "flow.yaml is valid: 2 agents\n")
    assert err == "warning: no route leads to `b [2J`, so it never runs\n"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["missing.yaml"], "missing.yaml: cannot be read"),
        (["flow.yaml"], "flow.yaml, line 2: the input `q` is needed"),
        (["flow.yaml", "--input", "q"], "NAME=VALUE"),
        (["flow.yaml", "-i", "q=1", "-i", "q=2"], "q is given twice"),
    ],
)
def test_bad_usage_exits_with_2_and_prints_no_result(command, words, message):
    code, out, err = command("[{name: a, prompt: '{{ workflow.input.q }}'}]", "run", *words)
    assert (code, out) == (2, "")
    assert message in err


def test_a_key_is_hidden_in_logged_tracebacks_but_a_placeholder_is_not(caplog):
    secrets = Secrets()
    for key in ("a1b2c3d4e5", "lm-studio"):
        secrets.add(key)
    with secrets.kept_out_of_logs():
        logging.getLogger("test").error("lm-studio refused %s", "a1b2c3d4e5", exc_info=ValueError("a1b2c3d4e5"))
    assert "lm-studio refused [key]\nValueError: [key]" in caplog.text
