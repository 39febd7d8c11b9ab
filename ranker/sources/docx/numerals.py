"""Write a list's count in one of Word's number formats. One that is not known here is written in digits."""

import re
from string import ascii_lowercase

from splitters.clauses import counted

#: Past the end of one of these, the letter is repeated: z, aa, bb.
_ALPHABETS = {
    "lowerLetter": ascii_lowercase,
    "upperLetter": ascii_lowercase.upper(),
    "russianLower": "абвгдежзиклмнопрстуфхцчшщыэюя",
    "russianUpper": "АБВГДЕЖЗИКЛМНОПРСТУФХЦЧШЩЫЭЮЯ",
    "chicago": "*†‡§",
}
#: Past the end of one of these come digits.
_SERIES = {
    "decimalEnclosedCircle": "".join(map(chr, range(0x2460, 0x2474))),
    "decimalEnclosedCircleChinese": "".join(map(chr, range(0x2460, 0x246A))),
    "ideographTraditional": "甲乙丙丁戊己庚辛壬癸",
    "ideographZodiac": "子丑寅卯辰巳午未申酉戌亥",
    "ideographLegalTraditional": "壹貳參肆伍陸柒捌玖拾",
    "chineseLegalSimplified": "壹贰叁肆伍陆柒捌玖拾",
    "aiueoFullWidth": "アイウエオカキクケコサシスセソタチツテトナニヌネノ",
    "irohaFullWidth": "イロハニホヘトチリヌルヲワカヨタレソツネナラム",
    "ganada": "가나다라마바사아자차카타파하",
    "hebrew1": "אבגדהוזחטי",
    "arabicAlpha": "أبتثجحخدذرزسشصضطظعغفقكلمنهوي",
}
_ZEROS = {"decimalFullWidth": "０", "decimalFullWidth2": "０", "hindiNumbers": "०", "thaiNumbers": "๐"}
_COUNTING = ("chineseCounting", "chineseCountingThousand", "japaneseCounting", "taiwaneseCountingThousand")
#: A custom format is given by its first counts: `001, 002, 003, ...`.
_PADDED = re.compile("0{1,8}1")
_CARDINALS = (
    *("", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"),
    *("thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"),
)
_TENS = ("", "", "twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_ORDINAL_ENDS = {"one": "first", "two": "second", "three": "third", "ve": "fth", "t": "th", "ne": "nth", "y": "ieth"}


def numeral(count: int, form: str) -> str:
    """Return the count as Word writes it in the format. Words and ordinals are in English."""
    if form in ("none", "bullet"):
        return ""
    if (letters := _ALPHABETS.get(form)) and 0 < count <= 30 * len(letters):
        rounds, place = divmod(count - 1, len(letters))
        return letters[place] * (rounds + 1)
    if 0 < count <= len(series := _SERIES.get(form, "")):
        return series[count - 1]
    if form in _ZEROS and count >= 0:
        return "".join(chr(ord(_ZEROS[form]) + int(digit)) for digit in str(count))
    if form in ("lowerRoman", "upperRoman"):
        return counted(count, "I" if form == "upperRoman" else "i")
    if form in _COUNTING and 0 < count < 100:
        tens, ones = (" 一二三四五六七八九"[digit].strip() for digit in divmod(count, 10))
        return (tens and f"{tens}十".removeprefix("一")) + ones
    if form in ("cardinalText", "ordinalText") and 0 < count < 100:
        words = _CARDINALS[count] if count < 20 else f"{_TENS[count // 10]}-{_CARDINALS[count % 10]}".rstrip("-")
        end = next(filter(words.endswith, _ORDINAL_ENDS), "")
        ordinal = words.removesuffix(end) + _ORDINAL_ENDS.get(end, "th")
        return (words if form == "cardinalText" else ordinal).capitalize()
    if form == "ordinal":
        return f"{count}{'th' if count // 10 % 10 == 1 else {1: 'st', 2: 'nd', 3: 'rd'}.get(count % 10, 'th')}"
    padded = _PADDED.match(form)
    return str(count).zfill(len(padded[0]) if padded else 2 * (form == "decimalZero"))
