"""The replies' shapes, for the OpenAPI document. Replies are not built from these; the tests compare the two."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from ranker.base.judgment import Outcome, Scale


class Usage(BaseModel):
    """The tokens that the provider read and wrote."""

    input_tokens: int
    output_tokens: int


class Block(BaseModel):
    """A slice of the text. Positions count code points, not bytes or UTF-16 units; lines count from 1."""

    model_config = ConfigDict(extra="allow")

    id: str
    text: str
    offset: int
    start: int
    end: int
    line: int
    endLine: int
    kind: str
    heading: str | None = None
    url: str | None = None
    source: str | None = None
    anchor: str | None = None
    link: str | None = None
    pointer: bool
    digest: str


class Hit(Block):
    """A slice of the text with its score."""

    score: float


class GivenBlock(BaseModel):
    """One of your own blocks, with its other fields untouched. In a ranking it also has `score`."""

    model_config = ConfigDict(extra="allow")

    id: str | float
    text: str


class SkippedSpan(BaseModel):
    """Machine data that was left out."""

    id: str
    reason: str
    start: int | None = None
    end: int | None = None
    line: int | None = None
    endLine: int | None = None


class Ranking(BaseModel):
    """The best blocks, best first."""

    provider: str
    model: str | None
    revision: str | None = None
    scale: Scale
    question: str
    answered: float | None = Field(description="how likely it is that the text answers; null on the relative scale")
    blocks: list[Hit | GivenBlock]
    documents: list[dict[str, Any]] | None = Field(None, description="when ranking by document")
    candidates: int
    judged: int
    skipped: int
    skippedSpans: list[SkippedSpan] | None = None
    windows: int
    usage: Usage


class Evidence(Hit):
    """A hit, with what it says of the claim."""

    verdict: Outcome
    probabilities: dict[Outcome, float]


class Verdict(BaseModel):
    """Whether the text says so, says otherwise, or does not settle the claim."""

    provider: str
    model: str | None
    revision: str | None = None
    scale: Scale
    claim: str
    verdict: Outcome
    probabilities: dict[Outcome, float]
    conflict: bool = Field(description="true when confident blocks disagree")
    blocks: list[Evidence | GivenBlock] = Field(description="the deciding block first, or else the nearest misses")
    usage: Usage


class Split(BaseModel):
    """The blocks in reading order, each with the `context` that is ready to embed."""

    blocks: list[Block | GivenBlock]
    skipped: int
    skippedSpans: list[SkippedSpan]


class RerankResult(BaseModel):
    """A document's position in the request, and its score."""

    index: int
    relevance_score: float
    document: dict[str, Any] | None = None


class Reranking(BaseModel):
    """The documents, best first."""

    id: str
    results: list[RerankResult]
    meta: dict[str, Any]
    model: str
    scale: Scale
    answered: float | None


class Answer(BaseModel):
    """One answer. Its type decides which of the other fields it has."""

    type: Literal["noul", "choice", "score"]
    noul: float | None = None
    choice: str | None = None
    score: float | None = None
    probabilities: dict[str, float] | None = None
    legend: dict[str, Any] | None = None
    confidence: float | None = None


class Decision(BaseModel):
    """One answer a question, and the model that really answered."""

    model: str
    answers: dict[str, Answer]
    usage: Usage
    calibrated: bool


class Model(BaseModel):
    """A model that this server runs."""

    name: str
    description: str
    release_date: str = Field(description="the day that the server started")


class Models(BaseModel):
    """The listing that System One clients read."""

    models: list[Model]


class Info(BaseModel):
    """What the operator offers."""

    version: str
    provider: str
    model: str | None
    index: bool
    maxBodyBytes: int
    maxBlocks: int
    maxJudged: int


class Status(BaseModel):
    """The outcome of a probe."""

    status: Literal["ok"]


class Fault(BaseModel):
    """One thing that is wrong with a body."""

    loc: list[str | int]
    msg: str
    type: str


class Cause(BaseModel):
    """Why a request was refused."""

    error_type: str
    message: str


class Error(BaseModel):
    """A refusal. `detail` is a list for status 422."""

    message: str
    detail: list[Fault] | Cause
