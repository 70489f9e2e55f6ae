"""Write `words.json`: how rare each term is in English, and how usual in skills.

    python training/routing/words.py CATALOG.jsonl

English rarity is a word's place in the embedder's vocabulary, which is ordered by frequency.
"""

import json
import math
import re
import sys
from collections import Counter

from huggingface_hub import hf_hub_download
from tools.skills_guard import THREAT_PATTERNS

from hermes_switchyard.console.datasets import read_rows
from hermes_switchyard.storage.weights import write_weights
from hermes_switchyard.text.ranking import terms
from hermes_switchyard_embeddings.local import DEFAULT_MODEL
from hermes_switchyard_routing.ranking.lexicon import WORDS, WORDS_INPUTS, WORDS_VERSION

ENGLISH_TERMS = 9_000
DESCRIPTION_TERMS = 8


def english_rarities():
    with open(hf_hub_download(DEFAULT_MODEL, "tokenizer.json"), encoding="utf-8") as file:  # noqa: PTH123
        vocabulary = json.load(file)["model"]["vocab"]
    words = [word for word in sorted(vocabulary, key=vocabulary.get) if word.isascii() and word.isalpha()]
    ordered = list(dict.fromkeys(terms(" ".join(words))))[:ENGLISH_TERMS]
    return {term: round(90 * math.log1p(at / 100) / math.log1p(ENGLISH_TERMS / 100)) for at, term in enumerate(ordered)}


def alarms(term):
    """A word that Hermes's install scan would warn every user about is not worth listing."""
    return any(re.search(pattern, term) for pattern, *_ in THREAT_PATTERNS)


def main(catalog):
    skills = read_rows(catalog)
    rarities = english_rarities()
    having = Counter(term for skill in skills for term in set(terms(f"{skill['description']} {skill['body']}")))
    shares = {
        term: round(100 * count / len(skills)) for term, count in having.items() if count >= 4 and not alarms(term)
    }
    words = {
        "terms": {term: [rarities.get(term, 100), shares.get(term, 0)] for term in sorted({*rarities, *shares})},
        "descriptions": {
            skill["name"]: list(dict.fromkeys(terms(skill["description"])))[:DESCRIPTION_TERMS] for skill in skills
        },
    }
    write_weights(WORDS, words, version=WORDS_VERSION, inputs=WORDS_INPUTS)


if __name__ == "__main__":
    main(*sys.argv[1:])
