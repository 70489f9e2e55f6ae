import pytest
import yaml

from hermes_switchyard import UsageError
from hermes_switchyard.hermes.config_file import update

FILES = {
    "comments": "# mine\nmodel:\n  default: 'x'  # why\nlist:\n  - a\nflag: off\nnothing: null\n",
    "flush lists": "list:\n- a\n- b\nmodel:\n    default: x\n",
    "windows": "# mine\r\nmodel: é\r\n",
    "only comments": "# nothing yet\n",
}


@pytest.mark.parametrize("text", FILES.values(), ids=FILES)
def test_an_edit_leaves_the_rest_of_the_file_as_it_was(tmp_path, text):
    path = tmp_path / "config.yaml"
    path.write_bytes(text.encode())
    update(tmp_path, {("plugins", "mode"): "off"})
    assert path.read_bytes().startswith(text.encode())
    assert yaml.safe_load(path.read_bytes())["plugins"] == {"mode": "off"}


@pytest.mark.parametrize("rest", ["", "agent: {}\n"])
def test_new_settings_go_above_the_comments_that_follow_their_section(tmp_path, rest):
    path, example = tmp_path / "config.yaml", "\n# Uncomment to use:\n# fallback:\n#   model: x\n"
    path.write_text(f"plugins:\n  enabled:\n    - a\n{example}{rest}")
    update(tmp_path, {("plugins", "enabled"): ["a", "b"]})
    update(tmp_path, {("plugins", "own", "first"): 1})
    update(tmp_path, {("plugins", "own", "second"): 2, ("plugins", "disabled"): ["c"]})
    section = "plugins:\n  enabled:\n    - a\n    - b\n  own:\n    first: 1\n    second: 2\n  disabled:\n    - c\n"
    assert path.read_text() == section + example + rest


@pytest.mark.parametrize(
    ("text", "cause"), [("a: [b\n", "not valid YAML"), ("plugins: 3\n", "plugins is not a mapping")]
)
def test_a_file_that_cannot_be_understood_is_left_alone(tmp_path, text, cause):
    (tmp_path / "config.yaml").write_text(text)
    with pytest.raises(UsageError, match=cause):
        update(tmp_path, {("plugins", "mode"): "off"})
    assert (tmp_path / "config.yaml").read_text() == text
