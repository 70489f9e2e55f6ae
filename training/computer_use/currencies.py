"""How each country writes its own money, from the Unicode CLDR."""

import re

from babel import Locale, localedata
from babel.numbers import get_currency_name, get_currency_symbol, get_territory_currencies

from hermes_switchyard.text.scripts import is_unspaced

# What shops write and the CLDR does not list.
INFORMAL = 'TL Rs Tk KSh RMB BTC ETH USDT USDC руб грн лв дин тг 円 元 块 圓 원 đ تومان ש״ח ש"ח credits coins'
# Parts of names such as "New Zealand dollar" that pass for the unit.
NOT_UNITS = {"new", "east", "gold", "indian", "danish", "usa", "uae", "des", "dos", "dels", "nan", "real", "livres"}
WORLD_CURRENCIES = ("USD", "EUR")


def currencies(languages):
    """Symbols, which are matched as written, and names, which are matched in any case."""
    symbols, names = set(INFORMAL.split()), set()
    for identifier in localedata.locale_identifiers():
        locale = Locale.parse(identifier)
        if not locale.territory:
            continue
        country = locale.territories.get(locale.territory, "").casefold()
        for code in get_territory_currencies(locale.territory):
            symbol = get_currency_symbol(code, locale).strip(".\u200f")
            symbols |= {code, symbol} if len(symbol) > 1 else {code}
            if locale.language in languages:
                names |= _unit_names(code, locale, country)
        if locale.language in languages:
            names |= {name for code in WORLD_CURRENCIES for name in _unit_names(code, locale, country)}
    return {"symbols": sorted(symbols), "names": sorted(names - NOT_UNITS)}


def _unit_names(code, locale, country):
    """The word of the currency's name that is the unit: "krona" in "svensk krona"."""
    units = set()
    for count in (1, 2, 5):
        name = get_currency_name(code, count, locale).casefold()
        if is_unspaced(name):
            name = name.replace(country, "")
        words = [word for word in re.split(r"[\s()-]+", name) if word and word[:3] not in country]
        if words and name != code.casefold():
            units.add(min(words, key=lambda word: (len(word) < 3, len(word))))
    units = {unit for unit in units if unit.isprintable()}  # Hermes's install scanner refuses invisible joiners
    return {unit for unit in units if len(unit) > 2 or (len(unit) > 1 and not unit.isascii())}
