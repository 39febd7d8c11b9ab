"""A caller's own provider whose answers a test can foresee: it goes by a question's last word, and by "not"."""

import re

from ranker import Noul


def literal(state, questions):
    topic = re.findall(r"\w+", state.lower())[-1]
    answers = {}
    for name, question in questions.items():
        passages = re.findall(r"<passage>\n(.*?)\n</passage>", question.instructions, re.S)
        about = [text.splitlines()[-1].lower() for text in passages if topic in text.lower()]
        if isinstance(question, Noul):
            answers[name] = 0.9 if about else 0.1
        else:
            said = "unstated" if not about else "no" if any(" not " in text for text in about) else "yes"
            answers[name] = {outcome: 0.8 if outcome == said else 0.1 for outcome in question.options}
    return answers
