"""Numbers as people and spreadsheets write them."""

import math
import re
from collections.abc import Iterable

import numpy as np

LARGEST = 3.4e38
"""About the most that float32 holds."""

_TIDY = str.maketrans({"−": "-", "–": "-", "－": "-", "．": ".", "’": "'", "\xa0": " ", "\u202f": " ", "\u2009": " "})
_PLAIN = re.compile(r"-?[0-9]+(\.[0-9]*)?")
_MONEY = re.compile(r"(?=.*[$€£¥₹])(?P<sign>-?)[$€£¥₹]?(?P<amount>[-0-9.,' ]+)[$€£¥₹]?")
_AMOUNT = r"[$€£¥₹]?[0-9][0-9.,']*%?"
_DEBIT = re.compile(rf"\(({_AMOUNT})\)|(?=.*[.,])({_AMOUNT})-")
"""Accounts write -12.50 as (12.50) or 12.50-. A whole number before a dash is more often a grade or an open range."""
_POWER_OF_TEN = re.compile(r"((?P<factor>[^*×x·]+)[*×x·] *)?10 *(\^|\*\*) *\(?(?P<exponent>[-+]?[0-9]+)\)?")
_EITHER_WAY = re.compile(r"[-+(]?[1-9][0-9]{0,2}([.,])[0-9]{3}[-)]?")
_GROUPED = re.compile(r"[-+]?[1-9][0-9]{0,2}(?P<group>[., '])[0-9]{3}((?P=group)[0-9]{3})*((?!(?P=group))[.,][0-9]*)?")


def parse_number(text: str, decimal_mark: str = "") -> float:
    """The value of `0.5`, `0,5`, `−1e3`, `1 234,5`, `$1,200`, `(2.50)` or `50%`; NaN for anything else.

    `decimal_mark` settles only `1,234` and `1.234`. Without it, their mark is a decimal mark.
    """
    try:
        plain = decimal_mark != "," and _PLAIN.fullmatch(text)
        value = float(text) if plain else _spelt_out(text, decimal_mark)
    except ValueError:
        return math.nan
    return value if abs(value) <= LARGEST else math.nan


def typed_number(text: str, decimal_mark: str = "") -> float:
    """Like `parse_number`, but also `1/100`, `10^-3` and `3*10^-3`, which in a table might be dates or codes."""
    if power := _POWER_OF_TEN.fullmatch(text.strip().translate(_TIDY)):
        return parse_number(f"{parse_number(power['factor'] or '1'):.17f}e{power['exponent']}")
    above, slash, below = text.partition("/")
    return parse_number(above) / (parse_number(below) or math.nan) if slash else parse_number(text, decimal_mark)


def _spelt_out(text: str, decimal_mark: str) -> float:
    text = text.strip().translate(_TIDY)
    if debit := _DEBIT.fullmatch(text):
        return -_spelt_out(debit[1] or debit[2], decimal_mark)
    if money := _MONEY.fullmatch(text):
        text, decimal_mark = money["sign"] + money["amount"].strip(), decimal_mark or "." * ("€" not in text)
    scale = 100 if text.endswith("%") else 1
    text = text.removesuffix("%").rstrip()
    mark = doubtful_mark(text)
    if (not mark or decimal_mark not in ("", mark)) and (grouped := _GROUPED.fullmatch(text)):
        text = text.replace(grouped["group"], "")
    return float(text.replace(",", ".").replace("_", "?")) / scale


def doubtful_mark(text: str) -> str:
    """The mark in a number such as `1,234`, where it may group thousands or begin the decimals; else empty."""
    match = _EITHER_WAY.fullmatch(text.translate(_TIDY).strip().strip("$€£¥₹ "))
    return match[1] if match else ""


def decimal_marks(cells: Iterable[str]) -> set[str]:
    """The decimal marks that these cells show beyond doubt. In `1.234.567`, the decimal mark cannot be the point."""
    marks = set()
    for cell in cells:
        mark = re.search(r"([.,])[^.,]*\Z", cell)
        if mark and not doubtful_mark(cell) and not math.isnan(parse_number(cell)):
            marks.add(mark[1] if cell.count(mark[1]) == 1 else ".,".replace(mark[1], ""))
    return marks


def shown_decimal_mark(cells: Iterable[str]) -> str | None:
    """The decimal mark of these cells, if they show exactly one."""
    marks = decimal_marks(set(cells))
    return marks.pop() if len(marks) == 1 else None


def number_text(value: float) -> str:
    """The shortest text that reads back as the same float32: `1`, `0.1`, `1e-08`."""
    return str(np.float32(value) + np.float32(0)).removesuffix(".0")
