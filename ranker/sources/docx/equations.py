"""Write an equation on one line, as a person would type it: `(a+b)/2`, `x^2`, `√(x)`."""

import re
from collections.abc import Callable
from typing import Any

from ranker.sources.docx.elements import UNSEEN, is_on

M = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
#: Stands where a space is needed only if a number or a word is on both sides. XML cannot hold this character.
GAP = "\0"

_TOUCHING = re.compile(r"(?<=[\w)])\0++(?=[\w(√∑∏∫])")
_ONE_TERM = re.compile(r"\d++(?:[.,]\d++)?|[^\W\d_]|[∞′″*]++|\([^()]*+\)")
_NUMBER = re.compile(r"[-−]?\d++")


def with_gaps_closed(text: str) -> str:
    """Return the text with a space for each gap that keeps two terms apart, as in `1 3/4`, and without the others."""
    return _TOUCHING.sub(" ", text).replace(GAP, "") if GAP in text else text


def equation(element: Any, read_run: Callable[[Any], str]) -> str:
    """Return an equation or a part of one, with a `GAP` around each structure."""
    name = str(element.tag).rpartition("}")[2]
    if name == "r":
        return read_run(element)
    if element.tag in UNSEEN or name.endswith("Pr"):
        return ""
    parts: dict[str, list[str]] = {}
    in_order = [equation(inner, read_run) for inner in element]
    for inner, text in zip(element, in_order, strict=True):
        parts.setdefault(str(inner.tag).rpartition("}")[2], []).append(text)

    def part(role: str) -> str:
        return with_gaps_closed("".join(parts.get(role, ()))).strip()

    def setting(role: str, default: str) -> str:
        found = element.find(f"{M}{name}Pr/{M}{role}")
        return default if found is None else found.get(f"{M}val", "")[:20]

    match name:
        case "f" if setting("type", "") == "noBar":
            return f"{GAP}{part('num')}; {part('den')}{GAP}"
        case "f":
            return f"{GAP}{_term(part('num'))}/{_term(part('den'))}{GAP}"
        case "sSup" | "sSub" | "sSubSup":
            return f"{part('e')}{_script('_', part('sub'))}{_script('^', part('sup'))}{GAP}"
        case "sPre":
            return f" {_script('_', part('sub'))}{_script('^', part('sup'))}{GAP}{part('e')}"
        case "limLow" | "limUpp":
            return f"{part('e')}{_script('_' if name == 'limLow' else '^', part('lim'))}{GAP}"
        case "rad" if part("deg") and not is_on(setting("degHide", "0")):
            return f"{GAP}{_term(part('e'))}^(1/{_term(part('deg'))}){GAP}"
        case "rad":
            return f"{GAP}√{_term(part('e'))}{GAP}"
        case "nary":
            return f"{GAP}{setting('chr', '∫')}{_script('_', part('sub'))}{_script('^', part('sup'))} {part('e')}{GAP}"
        case "d":
            return setting("begChr", "(") + setting("sepChr", "|").join(parts.get("e", ())) + setting("endChr", ")")
        case "func":
            given = _term(part("e"))
            return f"{GAP}{part('fName')}{' ' * (not given.startswith('('))}{given}{GAP}"
        case "acc":
            return _term(part("e")) + setting("chr", "\u0302")
        case "bar":
            return _term(part("e")) + ("\u0305" if setting("pos", "") == "top" else "\u0332")
        case "phant" if not is_on(setting("show", "1")):
            return ""
        case "m" | "eqArr" | "mr" | "oMathPara":
            # An ampersand in an array of equations only lines them up.
            members = (text.replace("&", "") if name == "eqArr" else text for text in in_order if text)
            return GAP + (", " if name == "mr" else "; ").join(members) + GAP
    return "".join(in_order)


def _term(text: str) -> str:
    return text if not text or _ONE_TERM.fullmatch(text) else f"({text})"


def _script(sign: str, text: str) -> str:
    return text and sign + (text if _NUMBER.fullmatch(text) else _term(text))
