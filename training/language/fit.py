"""Fit the test for English: `python training/language/fit.py`.

It reads the other features' training rows. Those in a file or of a kind that is named for other languages are not
English, and the rest are.
"""

import json
from math import sqrt
from pathlib import Path

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from hermes_switchyard.text import language

TRAINING = Path(__file__).parent.parent
SMALLEST_WEIGHT = 0.5
FEWEST_ROWS = 10


def rows():
    for path in sorted([*TRAINING.glob("effort/rows/*/*.txt"), *TRAINING.glob("prefetch/intents/*/*.txt")]):
        yield from ((line, path.stem == "languages") for line in path.read_text("utf-8").splitlines())
    routing = (TRAINING / "routing" / name for name in ("requests.jsonl", "languages.jsonl"))
    for row in (json.loads(line) for path in routing for line in path.read_text("utf-8").splitlines()):
        yield row["text"], row["kind"] == "foreign"


def main():
    latin = [row for row in rows() if language.traits(row[0]) and not language.is_in_another_script(row[0])]
    found = [sorted(language.traits(text)) for text, _ in latin]
    names = DictVectorizer()
    inputs = names.fit_transform(dict.fromkeys(traits, 1 / sqrt(len(traits))) for traits in found)
    foreign = np.array([is_foreign for _, is_foreign in latin])
    # What only a few English rows have is mostly names and commands, which occur in every language.
    present = inputs > 0
    useful = np.ravel(present.sum(axis=0) >= FEWEST_ROWS) | np.ravel(present[foreign].sum(axis=0) > 0)
    inputs = inputs[:, useful]
    names.restrict(useful)
    model = LogisticRegression(C=30, class_weight={True: 3, False: 1}, max_iter=500)
    folds = StratifiedKFold(5, shuffle=True, random_state=0)

    # A few rows among the English ones are not: a first fit finds them, and they are left out.
    chance = cross_val_predict(model, inputs, foreign, cv=folds, method="predict_proba")[:, 1]
    print(f"taken for another language when held out: {(chance[foreign] > 0.5).mean():.1%} of those that are,", end="")
    print(f" {(chance[~foreign] > 0.5).mean():.1%} of the rest")
    kept = foreign | (chance < 0.7)
    model.fit(inputs[kept], foreign[kept])

    fitted = zip(names.feature_names_, model.coef_[0].tolist(), strict=True)
    weights = {trait: round(weight, 1) for trait, weight in fitted if abs(weight) >= SMALLEST_WEIGHT}
    weights[language.BIAS] = round(float(model.intercept_[0]), 2)
    language.WEIGHTS.write_text(json.dumps(weights, ensure_ascii=False, separators=(",", ":")) + "\n", "utf-8")


if __name__ == "__main__":
    main()
