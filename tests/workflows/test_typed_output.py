import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hermes_switchyard_workflows.typed_output import OutputError, OutputSchema

SCORE = OutputSchema({"score": {"type": "number"}})


@pytest.mark.parametrize(
    "reply",
    [
        '{"score": 7}',
        '```json\n{\n  "score": 7\n}\n```',
        'Using {braces} and {"an": "example"}, I get {"score": 7}. Done.',
        'Not {"score": oops} but {"score": 7}',
        '{"score": 7}, that is: {"score": 7}',
    ],
)
def test_the_object_is_found_among_fences_and_prose(reply):
    assert SCORE.read(reply) == {"score": 7}


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        ("seven", "no JSON object"),
        ('{"score": "7"}', "$.score: '7' is not of type 'number'"),
        ('{"score": true}', "not of type 'number'"),
        ('{"points": 7}', "'score' is a required property"),
        ('{"score": NaN}', "invalid"),
        ('{"score": 1e999}', "invalid"),
        ('{"parts": [{"score": 1}], "score": ', "invalid"),
        ('[{"score": 1}, {"score": 2}]', "several"),
        pytest.param('{"a":' * 100_000, "invalid", id="deep"),
    ],
)
def test_a_reply_without_one_clear_answer_is_sent_back_with_the_cause(reply, words):
    with pytest.raises(OutputError) as caught:
        SCORE.read(reply)
    assert words in str(caught.value)


def test_nested_optional_and_nullable_fields_are_checked():
    person = {
        "type": "object",
        "properties": {"age": {"type": "integer"}, "note": {"type": "string", "required": False}},
    }
    schema = OutputSchema(
        {
            "people": {"type": "array", "items": person},
            "kind": {"type": "string", "enum": ["a"], "nullable": True},
        }
    )
    assert schema.read('{"people": [{"age": 3}], "kind": null}')["kind"] is None
    with pytest.raises(OutputError, match=r"people\[0\].age.*kind"):
        schema.read('{"people": [{"age": 3.5}], "kind": "b"}')


@settings(derandomize=True, max_examples=100)
@given(st.text('{}"\\`\n:a é'), st.booleans())
def test_any_text_survives_inside_a_field(text, fenced):
    reply = json.dumps({"answer": text})
    reply = f"Here:\n```json\n{reply}\n```" if fenced else reply
    assert OutputSchema({"answer": {"type": "string"}}).read(reply) == {"answer": text}
