"""How a run's commonest reason codes read in `/switchyard why`."""

REASONS = {
    "verified": "Jev said done and the condition held",
    "provider_decision": "Jev said done, and nothing confirmed it",
    "local_predicate": "the condition came true before Jev said done",
    "plan_cache": "an earlier run was replayed",
    "would_pay": "the next step would spend money",
    "would_destroy": "the next step would destroy something",
    "consequence_unclear": "nothing showed that the next step is harmless",
    "already_submitted": "the next step would send the same entries again",
    "jev_advised_stop": "Jev handed the next step back",
    "no_usable_controls": "there was nothing to use",
    "no_way_forward": "Jev saw no way on",
    "no_observed_effect": "two moves in a row changed nothing",
    "low_confidence": "Jev was unsure of the next step",
}
