"""Translated interfaces as pairs of English and another language: Chromium's `.pak` files and gettext's `.mo`."""

import gettext
import re
import struct
from collections import defaultdict
from itertools import pairwise

MAX_CHARS = 140
_MARKUP = re.compile(r"<[^>]*>|\(&\w\)|&")
_PLACEHOLDER = re.compile(r"%\(\w+\)\w|%\w|\$\d")
_SAME_LANGUAGE = {"no": "nb", "iw": "he", "tl": "fil", "cmn": "zh"}


def translations(pak_folder, gettext_folders):
    """For each language, its translations with their English."""
    pairs = defaultdict(set)
    english = _read_pak(pak_folder / "en-US.pak")
    for path in sorted(pak_folder.glob("*.pak")):
        if "_" not in path.stem:  # the others differ by grammatical gender
            pairs[_language(path.stem)] |= {(english.get(key, ""), text) for key, text in _read_pak(path).items()}
    for folder in gettext_folders:
        for path in sorted(folder.rglob("*.mo")):
            with path.open("rb") as file:
                catalog = gettext.GNUTranslations(file)._catalog
            texts = {(key.rpartition("\x04")[2], text) for key, text in catalog.items() if isinstance(key, str)}
            pairs[_language(path.parents[1].name)] |= texts
    return {language: _usable(found, language) for language, found in sorted(pairs.items())}


def _usable(pairs, language):
    return sorted(
        (_plain(source), _plain(text))
        for source, text in pairs
        if 0 < len(source) <= MAX_CHARS and "{" not in source and (text != source or language == "en" or text == "OK")
    )


def _plain(text):
    return _PLACEHOLDER.sub(" x ", _MARKUP.sub("", text))


def _language(locale):
    code = re.split(r"[-_@.]", locale)[0]
    return _SAME_LANGUAGE.get(code, code)


def _read_pak(path):
    """Version 5 of the format: a header, (id, offset) entries, then (id, entry) aliases."""
    data = path.read_bytes()
    entries, aliases = struct.unpack_from("<HH", data, 8)
    aliases_at = 12 + 6 * (entries + 1)
    index = list(struct.iter_unpack("<HI", data[12:aliases_at]))
    texts = {key: data[start:end].decode(errors="ignore") for (key, start), (_, end) in pairwise(index)}
    for key, entry in struct.iter_unpack("<HH", data[aliases_at : aliases_at + 4 * aliases]):
        texts[key] = texts[index[entry][0]]
    return texts
