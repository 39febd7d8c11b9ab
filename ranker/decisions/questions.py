"""The three types of question, and the request that names them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

from ranker.base.errors import InputError

_Options = Mapping[str, Any] | Sequence[Any] | None
_OUTCOME_FIELDS = ("options", "levels", "criteria")


def as_text(value: Any) -> str:
    """Return a state, instructions or a description as a model reads it: text as it is, the rest as JSON."""
    if isinstance(value, str):
        return value
    from ranker.base.json_values import dumps

    return dumps(value).decode()


@dataclass(frozen=True, slots=True, init=False)
class Noul:
    """A yes/no question. `true` and `false`, or `criteria` with those keys, may say what each side means."""

    type: ClassVar[str] = "noul"
    instructions: Any
    true: Any
    false: Any

    def __init__(
        self, instructions: Any, true: Any = None, false: Any = None, *, criteria: Mapping[str, Any] | None = None
    ) -> None:
        _set_instructions(self, instructions)
        sides = {} if criteria is None else criteria
        if not isinstance(sides, Mapping) or set(sides) - {"true", "false"}:
            raise InputError('a noul\'s criteria must be an object with only "true" and "false"')
        for side, value in (("true", true), ("false", false)):
            given = _either(**{side: value, "criteria": sides.get(side)})
            object.__setattr__(self, side, _description(given, f"the {side} side"))

    def to_dict(self) -> dict[str, Any]:
        """Return the JSON form."""
        sides = {side: value for side in ("true", "false") if (value := getattr(self, side)) is not None}
        return {"type": self.type, "instructions": self.instructions} | ({"criteria": sides} if sides else {})


@dataclass(frozen=True, slots=True, init=False)
class Choice:
    """One of two or more options, given as names, or as a mapping from name to description or None."""

    type: ClassVar[str] = "choice"
    instructions: Any
    options: Mapping[str, Any] = field(hash=False)

    def __init__(self, instructions: Any, options: _Options = None, *, criteria: _Options = None) -> None:
        _set_instructions(self, instructions)
        described: dict[str, Any] = {}
        given = _either((), options=options, criteria=criteria)
        if not isinstance(given, Mapping | list | tuple):
            raise InputError("a choice's options must be a list of names, or an object from name to description")
        pairs = given.items() if isinstance(given, Mapping) else map(_named_option, given)
        for name, description in pairs:
            _check_name(name, "the option name", "an option's name is empty; give every option a name")
            if name in described:
                raise InputError(f"the option name {name!r:.60} is repeated; give every option its own name")
            described[name] = _description(description, f"the option {name!r:.60}")
        if len(described) < 2:
            raise InputError(f"a choice needs at least two options, not {len(described)}; add another")
        object.__setattr__(self, "options", described)

    def to_dict(self) -> dict[str, Any]:
        """Return the JSON form."""
        return {"type": self.type, "instructions": self.instructions, "criteria": dict(self.options)}


@dataclass(frozen=True, slots=True, init=False)
class Score:
    """A position on two or more levels, lowest first. Levels count from 0."""

    type: ClassVar[str] = "score"
    instructions: Any
    levels: Sequence[Any]

    def __init__(
        self, instructions: Any, levels: Sequence[Any] | None = None, *, criteria: Sequence[Any] | None = None
    ) -> None:
        _set_instructions(self, instructions)
        levels = _either((), levels=levels, criteria=criteria)
        if not isinstance(levels, list | tuple):
            raise InputError("a score's levels must be a list, lowest first")
        for number, level in enumerate(levels):
            if _description(level, f"level {number}") is None:
                raise InputError(f"level {number} is empty; describe every level")
        if len(levels) < 2:
            raise InputError(f"a score needs at least two levels, not {len(levels)}; add another")
        object.__setattr__(self, "levels", tuple(levels))

    def to_dict(self) -> dict[str, Any]:
        """Return the JSON form."""
        return {"type": self.type, "instructions": self.instructions, "criteria": list(self.levels)}


Question = Noul | Choice | Score
TYPES = (Noul.type, Choice.type, Score.type)


def outcomes(question: Question) -> Mapping[str, Any]:
    """Return each outcome's description, by the key that it has in a distribution, in order."""
    if isinstance(question, Score):
        return {str(number): level for number, level in enumerate(question.levels)}
    return question.options if isinstance(question, Choice) else {"false": question.false, "true": question.true}


@dataclass(frozen=True, slots=True)
class Request:
    """One state, which is text or any JSON, and named questions about it."""

    state: Any
    questions: Mapping[str, Question]
    #: Asks a provider that can explain its answers to do so.
    explain: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "questions", read_questions(self.questions))
        if _description(self.state, "the state") is None:
            raise InputError("the state is empty; give the text or JSON that the questions are about")


def read_questions(questions: Any) -> dict[str, Question]:
    """Return named questions, each given as a value or in its JSON form. An error names the question."""
    if questions is not None and not isinstance(questions, Mapping):
        raise InputError('the questions must be an object from id to question, such as {"late": {...}}')
    if not questions:
        raise InputError("there are no questions; give at least one")
    read = {}
    for name, question in questions.items():
        _check_name(name, "the question id", "a question's id is empty; give every question a name")
        try:
            read[name] = question if isinstance(question, Question) else _from_json(question)
        except InputError as error:
            raise InputError(f"question {name!r:.60}: {error}") from None
    return read


def _from_json(form: Any) -> Question:
    if not isinstance(form, Mapping):
        raise InputError("it must be an object with a type and instructions")
    kind = form.get("type")
    if kind not in TYPES:
        found = "it has no type" if kind is None else f"there is no type {kind!r:.40}"
        raise InputError(f"{found}; choose from {', '.join(TYPES)}")
    known = ("type", "instructions", *(("criteria", "true", "false") if kind == "noul" else _OUTCOME_FIELDS))
    for name, value in form.items():
        if name not in known and value is not None:
            raise InputError(f"a {kind} has no field {name!r:.40}; its fields are {', '.join(known)}")
    instructions = form.get("instructions")
    criteria = _either(**{name: form.get(name) for name in _OUTCOME_FIELDS})
    if kind == "noul":
        return Noul(instructions, form.get("true"), form.get("false"), criteria=criteria)
    return Choice(instructions, criteria) if kind == "choice" else Score(instructions, criteria)


def _check_name(name: Any, what: str, if_empty: str) -> None:
    if not isinstance(name, str):
        raise InputError(f"{what} {name!r:.40} is not text; put it in quotes")
    if not name.strip():
        raise InputError(if_empty)


def _named_option(option: Any) -> tuple[Any, Any]:
    if not isinstance(option, Mapping):
        return option, None
    if "name" not in option or set(option) - {"name", "description"}:
        raise InputError('an option in a list must be a name, or an object with "name" and "description"')
    return option["name"], option.get("description")


def _either(default: Any = None, /, **synonyms: Any) -> Any:
    given = [name for name, value in synonyms.items() if value is not None]
    if len(given) > 1:
        raise InputError(f"both {given[0]} and {given[1]} are given, and they mean the same; keep one")
    return synonyms[given[0]] if given else default


def _set_instructions(question: Question, instructions: Any) -> None:
    if _description(instructions, "the instructions") is None:
        raise InputError("the instructions are empty; say what is being asked")
    object.__setattr__(question, "instructions", instructions)


def _description(value: Any, what: str) -> Any:
    """Return `value`, or None if it says nothing. Refuse what JSON cannot hold."""
    if value is None or (isinstance(value, Mapping | list | tuple) and not value):
        return None
    try:
        return value if as_text(value).strip() else None
    except InputError as error:
        raise InputError(f"in {what}, {error}") from error
