"""Prefetch inside real Hermes."""

NOTES = "# Importer\n\n## Retries\n\nThe retry limit is 7 attempts.\n\n## Batches\n\nA batch holds 2,500 rows.\n"


def configure(hermes, features):
    (hermes.cwd / "notes.md").write_text(NOTES)
    hermes.configure(features, {"evidence_finder_enabled": True, "evidence_finder_root": str(hermes.cwd)})


def test_the_passage_is_in_the_first_request_and_stays_there(hermes, model):
    configure(hermes, ["prefetch", "embeddings"])

    hermes.converse(["In notes.md, find the retry limit", "thanks"])

    first, second = (request["messages"] for request in model.requests)
    assert "The retry limit is 7 attempts." in first[-1]["content"]
    assert "2,500" not in first[-1]["content"]
    assert second[: len(first)] == first


def test_the_passage_survives_a_turn_that_loads_a_long_skill(hermes, model):
    configure(hermes, ["prefetch", "routing"])
    steps = "".join(f"\n## Step {number}\n\nCheck the importer's queue, then write it down.\n" for number in range(900))
    hermes.add_skill("importer-triage", "Find the retry limit of a failing importer.", f"Begin with the feed.\n{steps}")

    hermes.chat("Use the importer-triage skill: in notes.md, find the retry limit")

    message = model.requests[0]["messages"][-1]["content"]
    assert "Begin with the feed." in message
    assert "The retry limit is 7 attempts." in message
    assert not (hermes.path / "hook_outputs").exists()


def test_a_question_in_another_language_is_answered_from_the_project_that_hermes_works_in(hermes, model):
    (hermes.cwd / "notes.md").write_text(NOTES)
    settings = {"evidence_finder_enabled": True, "evidence_finder_root": "project", "languages": "all"}
    hermes.configure(["prefetch", "embeddings"], settings)

    hermes.chat("¿Cuál es el límite de reintentos en notes.md?")

    assert "The retry limit is 7 attempts." in model.requests[0]["messages"][-1]["content"]
