"""What a model is trained on."""

from typing import Literal, NamedTuple

#: `answers` is for an open question that the passage answers.
Label = Literal["yes", "no", "answers", "silent"]

#: Which of the reader's replies (yes, no, silent) are right for each label.
RIGHT: dict[Label, tuple[bool, bool, bool]] = {
    "yes": (True, False, False),
    "no": (False, True, False),
    "answers": (True, True, False),
    "silent": (False, False, True),
}


class Example(NamedTuple):
    """A question or claim, a passage as a model reads it, and what the passage says to it."""

    question: str
    passage: str
    label: Label
