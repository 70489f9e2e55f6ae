"""What several benchmarks need."""

import gzip
import json
import math


def read_jsonl(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


def recordings(data, sources="*", part=slice(None)):
    """The recorded conversations of these sources. `part` is taken of each source."""
    files = sorted(data.glob(f"sessions/{sources}.jsonl.gz"))
    return [json.loads(line) for path in files for line in gzip.decompress(path.read_bytes()).splitlines()[part]]


def percentile(values, percent):
    """By nearest rank."""
    return sorted(values)[math.ceil(len(values) * percent / 100) - 1]


def add_catalog(home, data, size=None):
    """Install Hermes's skills. Past their number, add numbered copies."""
    catalog = read_jsonl(data / "routing/hermes/catalog.jsonl")
    for number in range(size or len(catalog)):
        copy, index = divmod(number, len(catalog))
        skill = catalog[index]
        name = f"{skill['name']}-{copy}" if copy else skill["name"]
        home.add_skill(name, skill["description"], skill["body"], metadata={"hermes": {"tags": skill["tags"]}})
    return catalog
