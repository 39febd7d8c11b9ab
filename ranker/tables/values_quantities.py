"""Find the numbers, sums of money, lengths of time and dates in English text. Libraries read their values."""

import contextlib
import re
from collections.abc import Iterator
from datetime import datetime
from decimal import Decimal
from typing import NamedTuple

from babel import Locale, UnknownLocaleError
from babel.numbers import get_currency_name, parse_decimal
from dateutil import parser as dates
from text_to_num import text2num

from splitters.clauses import number_of

_ONES = "one|two|three|four|five|six|seven|eight|nine"
_SMALL = (
    rf"(?:(?:twen|thir|for|fif|six|seven|eigh|nine)ty(?:[-‑ ](?:{_ONES}))?|(?:thir|four|fif|six|seven|eigh|nine)teen"
    rf"|zero|ten|eleven|twelve|{_ONES})\b"
)
_SCALE = r"(?:hundred|thousand|million|billion)\b"
_SPELT = rf"(?:{_SMALL}|a(?=\ {_SCALE}))(?:[- ]{_SCALE}(?:(?:\ and)?[- ]{_SMALL})?){{0,6}}"
_DIGITS = r"\d{1,3}(?:[ '’]\d{3}(?!\d)){1,6}(?:[.,]\d{1,9})?|\d{1,18}(?:[.,]\d{1,9}){0,6}|\.\d{1,9}"
_CURRENCIES = {str(code): str(sign) for code, sign in Locale("en").currency_symbols.items()}
_SIGNS = {sign: code for code, sign in _CURRENCIES.items()} | {"C$": "CAD", "S$": "SGD", "Rs": "INR", "Rs.": "INR"}
_SIGNS |= {code: code for code in _CURRENCIES} | {f"{code[:2]}$": code for code in ("USD", "AUD", "SGD")}
_NAMES = {get_currency_name(code, count, "en").lower(): code for code in _CURRENCIES for count in (1, 2)}
_NAMES |= {"dollar": "USD", "pound": "GBP", "pounds sterling": "GBP", "yen": "JPY", "yuan": "CNY", "rupee": "INR"}
_NAMES |= {"u.s. dollar": "USD", "united states dollar": "USD", "cent": "USD", "pence": "GBP"}
_SIGN, _NAME = ("|".join(map(re.escape, sorted(known, key=len, reverse=True))) for known in (_SIGNS, _NAMES))
_UNITS = {"year": "Y", "yr": "Y", "month": "M", "week": "W", "wk": "W", "day": "D", "night": "D", "workday": "D"}
_UNITS |= {"hour": "TH", "hr": "TH", "h": "TH", "minute": "TM", "min": "TM", "second": "TS", "sec": "TS"}
_UNIT = "|".join(sorted(_UNITS, key=len, reverse=True))
_NO_ADJECTIVE = r"(?:an?|the|per|each|every|last|next|this|that|of|in|on|for|to|or|and|within|after|times)\b"
_QUANTITY = re.compile(
    rf"""# A row reads as "Notice (days): 30".
    (?:\b(?P<column>(?P<column_unit>{_UNIT})s|(?-i:(?P<column_sign>{_SIGN}))))?(?(column)\)?:\ )
    (?<![\w.])(?P<whole>(?P<minus>(?<![^\s(])[-−])?(?-i:(?P<sign>{_SIGN})\ ?\$?)?
    (?:(?P<digits>{_DIGITS})(?!\d)|(?P<spelt>{_SPELT})
       |(?P<article>(?:half\ )?an?)(?=\ (?:{_UNIT})\b))
    (?P<half>\ and\ (?:a|one)[-\ ]half|\ ?½|\ 1/2)?(?:/(?P<under>[1-9])(?=\ (?:{_UNIT})s?\b))?\+?
    # A small "m" is a million only after a currency.
    (?P<times>\ ?(?:{_SCALE}|k\b|bn\b)|(?-i:M)\b|(?(sign)(?:mm?|b)\b|(?!)))?
    # Contracts say a number twice: "thirty (30)".
    (?:\ ?\((?P<again>{_DIGITS}|{_SPELT})\))?
    # What is counted. Two words may come before a unit of time: "15 paid vacation days".
    (?:\ ?(?P<percent>%|per\ ?cent\b)
      |\ ?(?-i:(?P<code>{_SIGN}))(?!\ ?\d|\w)|\ (?P<name>{_NAME})s?\b
      |(?(sign)(?!)|[-‑\ ]?(?P<sort>(?:(?!{_NO_ADJECTIVE})[a-z]{{2,20}}(?<![^s]s)[-\ ]){{0,2}}?)(?P<unit>{_UNIT})s?\b
        (?P<last_half>\ and\ a\ half)?))?)""",
    re.ASCII | re.IGNORECASE | re.VERBOSE,
)
_MONTH = (
    r"(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|(?-i:May|MAY)|June?|July?|Aug(?:ust)?|Sep(?:t|tember)?"
    r"|Oct(?:ober)?|(?:Nov|Dec)(?:ember)?)\b"
)
_DAY, _YEAR = r"\d\d?(?:st|nd|rd|th)?\b", r"(?:,? |-)\d{4}\b"
_DATE = re.compile(
    rf"\b(?:\d{{4}}[-/]\d\d?[-/]\d\d?(?!\d)|\d\d?[-./]\d\d?[-./]\d{{4}}\b|\d\d?/\d\d?/\d\d\b"
    rf"|{_DAY}(?: day)?(?: of)?[- ]{_MONTH}(?:\.?{_YEAR})?|{_MONTH}\.?(?: {_DAY}(?:{_YEAR})?|{_YEAR}))",
    re.IGNORECASE,
)
_DEFAULTS = datetime(2004, 1, 1), datetime(2008, 1, 2)
_CLOCK = re.compile(r"\b\d\d?(?:[:.]\d\d)? ?[ap]\.?m\b|\b\d\d?:\d\d\b", re.IGNORECASE)
_TIMES = {"hundred": 2, "thousand": 3, "k": 3, "million": 6, "m": 6, "mm": 6, "billion": 9, "bn": 9, "b": 9}
_SMALLER = {"Y": (12, "M"), "TH": (60, "TM"), "TM": (60, "TS")}
# The unit that may finish a length of time, and how many of it make one of the first.
_FINISHES = _SMALLER | {"M": (31, "D"), "D": (24, "TH")}


class Quantity(NamedTuple):
    """Some characters of a text, and what they say."""

    #: "number", "money", "duration", "date", "clock" or "choice".
    kind: str
    start: int
    end: int
    value: int | float | str | None
    #: Why there is no value, or what it leaves out.
    note: str | None = None
    currency: str | None = None
    #: The figure alone, and for a length of time its unit.
    figure: int | float | None = None
    unit: str | None = None


def quantities(text: str, language: str = "en") -> list[Quantity]:
    """Return the quantities of a text in their order. `language` says whether 1.500 is more than 2."""
    text = re.sub(r"\d", lambda digit: str(int(digit[0])), re.sub(r"\s", " ", text))
    cited = len(number_of(text))
    text = "#" * cited + text[cited:] if text[cited : cited + 1].isupper() and not _is_measured(text) else text
    found = [_date(one) for one in _DATE.finditer(text)]
    text = _DATE.sub(_blanked, text)
    found += [Quantity("clock", *one.span(), None) for one in _CLOCK.finditer(text)]
    text = _CLOCK.sub(_blanked, text)
    found += _joined(text, [_amount(one, language) for one in _QUANTITY.finditer(text)])
    return sorted(found, key=lambda one: one.start)


def unit_named(text: str) -> str | None:
    """Return the first unit of time that a text has in the plural, as `Quantity.unit` names it."""
    found = re.search(rf"\b({_UNIT})s\b", text.lower())
    return found and _UNITS[found[1]]


def _blanked(found: re.Match[str]) -> str:
    return "#" * len(found[0])


def _is_measured(text: str) -> bool:
    """Tell "1.5 EUR" from a clause's number."""
    found = _QUANTITY.match(text)
    return bool(found and (found["code"] or found["name"] or found["unit"]) and not found["sort"])


def _date(found: re.Match[str]) -> Quantity:
    words = re.sub(r"(?i) day\b", "", found[0])
    orders = [False] if words[:4].isdigit() else [True] if re.fullmatch(r"[\d.]+", words) else [True, False]
    try:
        # What the words leave out is taken from the default, so two defaults show it.
        one, other = (dates.parse(words, default=default, dayfirst=orders[0]) for default in _DEFAULTS)
        swapped = dates.parse(words, default=one, dayfirst=orders[-1])
    except (ValueError, OverflowError):
        return Quantity("date", *found.span(), None, "no such date")
    if one != other:
        return Quantity("date", *found.span(), None, f"the date has no {'year' if one.year != other.year else 'day'}")
    if one != swapped:
        months = Locale("en").months["format"]["wide"]
        either = " or ".join(f"{date.day} {months[date.month]}" for date in (one, swapped))
        return Quantity("date", *found.span(), None, f"{words} may be {either}")
    return Quantity("date", *found.span(), one.date().isoformat())


def _amount(found: re.Match[str], language: str) -> Quantity:
    name, sign = (found["name"] or "").lower(), found["code"] or found["sign"]
    unit, currency = found["unit"], _NAMES.get(name) or _SIGNS.get(sign)
    if not (unit or currency or found["percent"]):
        unit, currency = found["column_unit"], _SIGNS.get(found["column_sign"])
    empty = Quantity("duration" if unit else "money" if currency else "number", *found.span("whole"), None)
    empty = empty._replace(currency=currency, unit=unit and _UNITS[unit.lower()])
    if found["article"]:
        number: Decimal | None = Decimal("0.5" if len(found["article"]) > 2 else 1)
    else:
        number = _number(found["digits"] or found["spelt"], language)
    if number is None:
        return empty._replace(note="not a number")
    if language == "en" and currency == "EUR" and re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", found["digits"] or ""):
        return empty._replace(note=f"the point in {found['digits']} may mark decimals or thousands")
    number = number / int(found["under"] or 1) + Decimal("0.5") * bool(found["half"] or found["last_half"])
    number *= 10 ** _TIMES.get((found["times"] or "").strip().lower(), 0) * (-1 if found["minus"] else 1)
    if found["again"] and _number(found["again"], language) != number:
        if found["spelt"] or not found["again"][0].isdigit():
            return empty._replace(note="the words and the figure differ")
        empty = empty._replace(note="a second figure follows")
    count = _plain(number / 100 if name in ("cent", "pence") else number)
    if not empty.unit:
        return empty._replace(value=count, figure=count)
    is_working = re.match(r"(?i)business|work", found["sort"] or unit)
    return empty._replace(
        value=_period(number, empty.unit) if number >= 0 else None,
        figure=None if found["article"] else count,
        note="only working time counts" if is_working else empty.note,
    )


def _number(words: str, language: str) -> Decimal | None:
    if words[0].isalpha():
        with contextlib.suppress(ValueError):
            return Decimal(text2num(re.sub(r"^a ", "one ", words.lower().replace("‑", "-")), "en"))
        return None
    for locale in (language, "en", "de", "en_IN"):
        with contextlib.suppress(ValueError, ArithmeticError, UnknownLocaleError):
            return parse_decimal(re.sub("[ '’]", "", words), locale, strict=True)
    return None


def _plain(number: Decimal) -> int | float:
    return int(number) if number == int(number) else float(number)


def _period(number: Decimal, unit: str) -> str:
    if number != int(number) and unit in _SMALLER:
        return _period(number * _SMALLER[unit][0], _SMALLER[unit][1])
    return f"P{unit[:-1]}{number.normalize():f}{unit[-1]}"


def _joined(text: str, amounts: list[Quantity]) -> Iterator[Quantity]:
    """Make one quantity of a range, and of "one year and six months"."""
    while amounts:
        one = amounts.pop(0)
        while amounts and (both := _pair(text, one, amounts[0])):
            one, amounts = both, amounts[1:]
        yield one


def _pair(text: str, one: Quantity, other: Quantity) -> Quantity | None:
    link = text[one.end : other.start].lower()
    most, smaller = _FINISHES.get(one.unit or "", (0, None))
    if other.unit == smaller and (other.figure or most) < most and link in (" ", ", ", " and "):
        first, second = str(one.value), str(other.value)[1:]
        value = first + second.lstrip("T" * ("T" in first)) if one.value and other.value else None
        return other._replace(start=one.start, value=value, note=one.note or other.note, figure=None)
    is_between = link == " and " and text[: one.start].lower().endswith("between ")
    is_either = link == " or " and one.kind == "number" != other.kind
    is_alike = one.kind in (other.kind, "number") or (other.kind == "number" and link != " to ")
    rises = one.kind == other.kind != "number" or (one.figure or 0) < (other.figure or 0)
    if (is_between or is_either or link in ("-", "–", " – ", " - ", " to ")) and is_alike and rises:
        kind = other if other.kind != "number" else one
        return kind._replace(start=one.start, end=other.end, value=None, figure=None, note="a range, not one value")
    return None
