"""Learn how other languages say what concepts.toml says in English. README.md has the command.

A translation takes the concepts of its English. For each language and concept, the fit picks the pieces of words that
cover the most translations with the concept and few without it. One string in ten is kept back to score the result.
"""

import argparse
import tomllib
import zlib
from collections import Counter, defaultdict
from functools import cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from catalogs import translations
from currencies import currencies

from hermes_switchyard.storage.weights import write_weights
from hermes_switchyard.text.scripts import is_unspaced
from hermes_switchyard_computer_use.guard import lexicon

GROUPS = tomllib.loads(Path(__file__).with_name("concepts.toml").read_text("utf-8"))
PRECISION = {"warnings": 0.7, "assurances": 0.7, "names": 0.75}
NAME_WORDS = 4
FLUENT_STRINGS = 4000  # with fewer, a language's cues are used but its text never counts as understood
LEAST_STRINGS = 250
LEAST_USES = 3
LEAST_SHARE = 0.1  # of an English word's uses. A cue that covers fewer only happens to stand beside it
PROFILE_COVERAGE = 0.985


def cue_of(seed):
    start = "^ " if seed.startswith("^") else " "
    end = {"$": " $", "*": ""}.get(seed[-1], " ")
    return start + seed.strip("^$*") + end


SEEDS = {
    concept: [cue_of(seed.strip()) for seed in seeds.replace("\n", "|").split("|") if seed.strip()]
    for group in GROUPS.values()
    for concept, seeds in group.items()
}


@cache
def labelled(english):
    """The English as it is matched, its concepts, and whether it is kept back. Names are too few for that."""
    text = lexicon.normalised(english)
    concepts = frozenset(concept for concept, cues in SEEDS.items() if any(cue in text for cue in cues))
    return text, concepts, not is_name(text) and zlib.crc32(text.encode()) % 10 == 0


def is_name(text):
    return text.count(" ") <= NAME_WORDS + 1


def words_of(text):
    """Where words do not show, every short run of letters stands for one."""
    words = set()
    for word in text[2:-2].split():
        if is_unspaced(word):
            sizes = range(2, 7) if word < "\u1100" else range(2, 4)  # Thai spells a syllable with several letters
            words.update(word[at : at + size] for size in sizes for at in range(len(word) - size + 1))
        else:
            words.add(f" {word} ")
    return words


def stems_of(word):
    if not word.startswith(" "):
        return {word}
    shortest = 5 if word < " \u0590" else 4  # scripts that leave out or join their vowels have shorter stems
    return {word} | {word[at:end] for at in range(5) for end in range(at + shortest, len(word) + 1)}


class Row(NamedTuple):
    text: str
    english: str
    concepts: frozenset[str]
    kept_back: bool


class Corpus:
    def __init__(self, rows):
        self.rows = rows
        self.text = "\n".join(row.text for row in rows)
        self.uses = Counter(word for row in rows for word in words_of(row.text))

    def phrases(self, concept):
        """Whole translations of the concept's whole phrases, unless they mostly translate something else."""
        phrases = {row.text for row in self.rows if row.english in SEEDS[concept]}
        meant = Counter(row.text for row in self.rows if concept in row.concepts)
        return sorted(phrase for phrase in phrases if meant[phrase] >= self.text.count(phrase) / 3)

    def cues(self, concept, group, english_without):
        """For each of the concept's English words, commonest first, a greedy cover of its translations."""
        having = [row for row in self.rows if concept in row.concepts]
        joined = "\n".join(row.text for row in having)
        uses = Counter(word for row in having for word in words_of(row.text))
        telling = {word for word, count in uses.items() if count >= 0.6 * self.uses[word]}

        def is_precise(cue):
            false_friends = english_without.count(cue) if cue.isascii() else 0
            return joined.count(cue) >= PRECISION[group] * (self.text.count(cue) + false_friends)

        chosen = []
        by_seed = [[row.text for row in having if seed in row.english] for seed in SEEDS[concept]]
        for texts in sorted(by_seed, key=len, reverse=True):
            least = max(LEAST_USES, LEAST_SHARE * len(texts))
            left = [text for text in texts if not any(cue in text for cue in chosen)]
            words = {word for text in left for word in words_of(text)} & telling
            candidates = {stem for word in words for stem in stems_of(word)} if group == "warnings" else words
            support = {cue: sum(cue in text for text in left) for cue in candidates}
            for cue in sorted(candidates, key=lambda cue: (-support[cue], -len(cue), cue)):
                if support[cue] < least:
                    break
                if sum(cue in text for text in left) >= least and is_precise(cue):
                    chosen.append(cue)
                    left = [text for text in left if cue not in text]
        return chosen

    def profile(self, coverage, cues):
        """The fewest letter sequences that make up nearly all of the language's text, and those of its cues."""
        counts = Counter()
        for word, uses in Counter(self.text.split()).items():
            for sequence in lexicon.sequences(word.strip("^$")):
                counts[sequence] += uses**0.5  # or an interface's few favourite words would be all there is
        kept = {piece for cue in cues for word in cue.strip("^$").split() for piece in lexicon.sequences(word)}
        room = coverage * counts.total()
        for sequence, count in counts.most_common():
            if room > 0:
                kept.add(sequence)
                room -= count
        return " ".join(sorted(kept))


def fit_language(language, pairs, english_without, score):
    rows = [Row(lexicon.normalised(text), *labelled(english)) for english, text in pairs]
    rows = [row for row in rows if row.text[2:-2]]
    everything = Corpus([row for row in rows if not row.kept_back])
    names = Corpus([row for row in rows if is_name(row.english)])
    cues = {}
    for group, concepts in GROUPS.items():
        for concept in concepts:
            learned = [] if concept == "declines" else everything.cues(concept, group, english_without[concept])
            cues[concept] = SEEDS[concept] if language == "en" else names.phrases(concept) + learned
    fluent = len(rows) >= FLUENT_STRINGS
    if fluent and language != "en":
        for row in filter(lambda row: row.kept_back, rows):
            for concept in ("destroys", "is_final", "pays"):
                score[concept][concept in row.concepts, any(cue in row.text for cue in cues[concept])] += 1
    coverage = 1 if language == "en" else PROFILE_COVERAGE  # most pages are in English, on every subject
    profile = everything.profile(coverage, chain.from_iterable(cues.values()))
    return {"fluent": fluent, "profile": profile, "cues": cues}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paks", type=Path, help="Chromium's `locales` folder")
    parser.add_argument("packages", type=Path, nargs="+", help="folders that hold .mo files")
    options = parser.parse_args()
    by_language = translations(options.paks, options.packages)
    english = [labelled(source) for source, _ in by_language["en"]]
    without = {concept: "\n".join(text for text, has, _ in english if concept not in has) for concept in SEEDS}
    score = defaultdict(Counter)
    languages = {
        language: fit_language(language, pairs, without, score)
        for language, pairs in by_language.items()
        if len(pairs) >= LEAST_STRINGS
    }
    inputs = {"concepts": list(SEEDS)}
    write_weights(
        lexicon.FITTED, {"currencies": currencies(languages), **languages}, version=lexicon.VERSION, inputs=inputs
    )
    fluent = sum(fitted["fluent"] for fitted in languages.values())
    print(f"{len(languages)} languages, {fluent} of them fluent")
    for concept, counts in score.items():
        having, others = counts[True, True] + counts[True, False], counts[False, True] + counts[False, False]
        print(f"{concept}: found in {counts[True, True]} of {having}, and in {counts[False, True]} of {others} without")


if __name__ == "__main__":
    main()
