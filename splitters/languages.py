"""One spelling for each language."""

from splitters.errors import SplitError

_CODES = dict(
    pair.split(":")
    for pair in """
    afrikaans:af albanian:sq amharic:am arabic:ar armenian:hy azerbaijani:az basque:eu belarusian:be
    bengali:bn bosnian:bs bulgarian:bg burmese:my catalan:ca chinese:zh croatian:hr czech:cs danish:da
    dutch:nl english:en esperanto:eo estonian:et farsi:fa filipino:tl finnish:fi french:fr galician:gl
    georgian:ka german:de greek:el gujarati:gu hebrew:he hindi:hi hungarian:hu icelandic:is indonesian:id
    irish:ga italian:it japanese:ja kannada:kn kazakh:kk khmer:km korean:ko lao:lo latin:la latvian:lv
    lithuanian:lt macedonian:mk malay:ms malayalam:ml marathi:mr mongolian:mn nepali:ne norwegian:no
    persian:fa polish:pl portuguese:pt punjabi:pa romanian:ro russian:ru serbian:sr sesotho:st sinhala:si
    slovak:sk slovenian:sl spanish:es swahili:sw swedish:sv tagalog:tl tamil:ta telugu:te thai:th tibetan:bo
    turkish:tr ukrainian:uk urdu:ur uzbek:uz vietnamese:vi welsh:cy yiddish:yi nb:no nn:no iw:he fil:tl
    """.split()  # noqa: SIM905
)
_CODES |= {code: code for code in _CODES.values()}


def language_code(name: str) -> str:
    """Return the ISO 639-1 code for a code, a regional tag such as `pt-BR`, or an English name."""
    code = _CODES.get(name.strip().lower().replace("_", "-").partition("-")[0])
    if code is None:
        raise SplitError(
            f"--language cannot be {name!r:.60}; give an ISO 639-1 code such as de, or a name such as german"
        )
    return code
