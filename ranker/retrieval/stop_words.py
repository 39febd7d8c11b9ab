"""The words of a question that say nothing about its topic."""

import functools

from ranker.retrieval.words import unaccented
from splitters.languages import language_code

# English in full. Elsewhere, the question words that general stop lists leave out.
_OWN = {
    "en": """
        a about am an and any anyone anything are arent as at be because been being but by can cannot cant
        could couldnt did didnt do does doesnt doing dont for from had has hasnt have havent having he her
        here hers him his how i if in into is isnt it its itself many may me might mine much must my myself
        not of on or our ours ourselves please shall she should shouldnt so some someone something such than
        that the their theirs them themselves then there these they this those to us was wasnt we were
        werent what when where whether which who whom whose why will with wont would wouldnt you your yours
        yourself
    """,
    "ar": "ما ماذا من متى أين كيف لماذا هل كم أي في على عن إلى هو هي التي الذي",
    "da": "hvad hvem hvor hvordan hvorfor hvornår hvilken hvilket hvilke",
    "de": "wann warum weshalb wieso wer wen wem wessen wofür womit wodurch woher wohin wieviel viele",
    "es": "qué cuál cuáles cuándo cuánto cuánta cuántos cuántas cómo dónde adónde quién quiénes",
    "fi": "milloin missä miten miksi kuinka paljonko",
    "fr": "quel quelle quels quelles quand comment combien pourquoi quoi où qu est puis",
    "hi": "क्या कौन किस किसे किसने किसका किसकी किसके कब कहाँ कहां क्यों कैसे कितना कितनी कितने का की के को में से पर ने है हैं था थी थे और",
    "it": "cosa quando quale quali quanto quanta quanti quante",
    "nl": "waar waarom wanneer welk welke hoeveel",
    "no": "hva hvem hvor hvordan hvorfor når hvilken hvilket hvilke",
    "pl": "co kto kiedy gdzie jak jaki jaka jakie ile czy dlaczego który która które jest są się w z na i do",
    "pt": "qual quais quanto quanta quantos quantas onde porque",
    "ru": "сколько почему какие какое каков какова",
    "sv": "vad vem hur varför när vilken vilket vilka",
    "tr": "ne nedir nasıl neden niçin nerede kim kaç hangi mi mı mu mü ve bir bu için",
}
# Chinese question words, as the n-grams that they give. They need no --language.
_CHINESE = "什么 什麼 什 么 麼 怎么 怎麼 怎 如何 多少 哪 哪些 哪个 哪里 谁 誰 吗 嗎 呢 的 是 了"

# The languages for which tantivy ships Snowball's stop lists.
_NAMES = "danish dutch finnish french german hungarian italian norwegian portuguese russian spanish swedish"
_LISTED = {language_code(name): name for name in _NAMES.split()}


def is_stop_word(form: str, language: str) -> bool:
    """Tell whether a lower-case word is a function word of the language."""
    return unaccented(form) in _own(language) or (language in _LISTED and _is_listed(form, _LISTED[language]))


@functools.cache
def _own(language: str) -> frozenset[str]:
    return frozenset(map(unaccented, f"{_OWN.get(language, '')} {_CHINESE}".split()))


def _is_listed(form: str, name: str) -> bool:
    from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

    # Made anew, since an analyzer cannot be shared between threads.
    return not TextAnalyzerBuilder(Tokenizer.raw()).filter(Filter.stopword(name)).build().analyze(form)
