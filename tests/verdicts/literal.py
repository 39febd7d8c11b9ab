"""A caller's own provider whose answers a test can foresee: it goes by a question's last word, and by "not"."""

import re

from ranker import Noul
from ranker.decisions.questions import read_questions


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


def literal_service(request):
    """The same answers, as a System One service gives them."""
    questions = read_questions(request.body["questions"])
    answers = {
        name: {"type": "noul", "noul": value}
        if isinstance(value, float)
        else {"type": "choice", "probabilities": value, "choice": max(value, key=value.get), "confidence": 0.5}
        for name, value in literal(request.body["state"], questions).items()
    }
    return {"model": "literal", "answers": answers, "usage": {"input_tokens": 100, "output_tokens": 2}}
