"""Write an equation on one line, as a person would type it: `(a+b)/2`, `x^2`, `√(x)`."""

import re
from collections.abc import Callable
from typing import Any

from ranker.sources.docx.styles import UNSEEN, is_on

M = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
#: Stands where a space is needed only if a number or a word is on both sides. XML cannot hold this character.
GAP = "\0"

_TOUCHING = re.compile(r"(?<=[\w)])\0++(?=[\w(√∑∏∫])")
_ONE_TERM = re.compile(r"|\d++(?:[.,]\d++)?|[^\W\d_]|[∞′″*]++|\([^()]*+\)")
_NUMBER = re.compile(r"[-−]?\d++")


def with_gaps_closed(text: str) -> str:
    """Return the text with a space for each gap that keeps two terms apart, as in `1 3/4`, and without the others."""
    return _TOUCHING.sub(" ", text).replace(GAP, "") if GAP in text else text


def equation(element: Any, read_run: Callable[[Any], str]) -> str:
    """Return an equation or a part of one, with a `GAP` around each structure."""
    if (name := str(element.tag).rpartition("}")[2]) == "r":
        return read_run(element)
    if element.tag in UNSEEN or name.endswith("Pr"):
        return ""
    parts = [(inner.tag, equation(inner, read_run)) for inner in element]

    def part(role: str) -> str:
        return with_gaps_closed("".join(text for tag, text in parts if tag == M + role)).strip()

    def term(role: str) -> str:
        text = part(role)
        return text if _ONE_TERM.fullmatch(text) else f"({text})"

    def script(sign: str, role: str) -> str:
        text = part(role)
        return text and sign + (text if _NUMBER.fullmatch(text) else term(role))

    def setting(role: str, default: str = "") -> str:
        found = element.find(f"{M}{name}Pr/{M}{role}")
        return default if found is None else found.get(f"{M}val", "")[:20]

    match name:
        case "f":
            is_stack = setting("type") == "noBar"
            return f"{GAP}{part('num')}; {part('den')}{GAP}" if is_stack else f"{GAP}{term('num')}/{term('den')}{GAP}"
        case "sSup" | "sSub" | "sSubSup":
            return f"{part('e')}{script('_', 'sub')}{script('^', 'sup')}{GAP}"
        case "sPre":
            return f" {script('_', 'sub')}{script('^', 'sup')}{GAP}{part('e')}"
        case "limLow" | "limUpp":
            return f"{part('e')}{script('_' if name == 'limLow' else '^', 'lim')}{GAP}"
        case "rad":
            is_square = not part("deg") or is_on(setting("degHide", "0"))
            return f"{GAP}√{term('e')}{GAP}" if is_square else f"{GAP}{term('e')}^(1/{term('deg')}){GAP}"
        case "nary":
            return f"{GAP}{setting('chr', '∫')}{script('_', 'sub')}{script('^', 'sup')} {part('e')}{GAP}"
        case "d":
            inside = setting("sepChr", "|").join(text for tag, text in parts if tag == f"{M}e")
            return setting("begChr", "(") + inside + setting("endChr", ")")
        case "func":
            return f"{GAP}{part('fName')}{'' if term('e').startswith('(') else ' '}{term('e')}{GAP}"
        case "acc":
            return term("e") + setting("chr", "\u0302")
        case "bar":
            return term("e") + ("\u0305" if setting("pos") == "top" else "\u0332")
        case "phant" if not is_on(setting("show", "1")):
            return ""
        case "m" | "eqArr" | "mr" | "oMathPara":
            # An ampersand in an array of equations only lines them up.
            members = (text.replace("&", "") if name == "eqArr" else text for _, text in parts if text)
            return GAP + (", " if name == "mr" else "; ").join(members) + GAP
    return "".join(text for _, text in parts)
