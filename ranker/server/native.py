"""The routes that mirror the commands: rank, locate, find, check and split."""

from typing import Annotated, Any

from pydantic import ConfigDict, Field, WithJsonSchema

from ranker.base.errors import InputError
from ranker.base.wordings import MOST_WORDINGS
from ranker.server.fields import CHECK_FIELDS, RANK_FIELDS, SPLIT_FIELDS, Body, given_options, option_fields
from ranker.server.service import Address, Given, Service

# The library checks each block, and says which is wrong.
_GivenBlock = Annotated[
    Any,
    WithJsonSchema(
        {
            "anyOf": [
                {"type": "string"},
                {"type": "object", "required": ["text"], "properties": {"text": {"type": "string"}}},
            ]
        }
    ),
]


class _Input(Body):
    # A misspelt option must not pass for its default.
    model_config = ConfigDict(extra="forbid")

    text: str | None = Field(None, description="Markdown, HTML or plain text; never a path or an address")
    blocks: list[_GivenBlock] | None = Field(None, description="your own blocks, in place of text")
    url: str | None = Field(None, description="a page to fetch, in place of text, if the operator allows its host")

    def given(self) -> Given | None:
        if self.text is not None and self.blocks is not None:
            raise InputError("text and blocks cannot be combined; give one of them")
        if self.url is not None:
            if self.text is not None or self.blocks is not None:
                raise InputError("url takes the place of text and blocks; give one of them")
            return Address(self.url)
        return self.blocks if self.text is None else self.text


class _Asking(_Input):
    provider: str | None = Field(None, description="refuse the request unless this is the server's provider")
    model: str | None = Field(None, description="refuse the request unless this is the server's model")


class SplitRequest(option_fields("SplitFields", SPLIT_FIELDS), _Input):  # type: ignore[misc]
    """Text or blocks, and how to split them. An option that is absent or null takes the operator's setting."""

    model_config = ConfigDict(extra="forbid", json_schema_extra={"examples": [{"text": "# Pets\n\nDogs stay free."}]})


class RankRequest(option_fields("RankFields", RANK_FIELDS), _Asking):  # type: ignore[misc]
    """A question over text, blocks or, with neither, the server's index."""

    model_config = ConfigDict(
        extra="forbid", json_schema_extra={"examples": [{"question": "Can I bring a dog?", "text": "Dogs stay free."}]}
    )

    question: str = Field(description="what you want to know")
    wordings: list[str] | None = Field(None, max_length=MOST_WORDINGS, description="other ways to put the question")


class CheckRequest(option_fields("CheckFields", CHECK_FIELDS), _Asking):  # type: ignore[misc]
    """A claim about text, blocks or, with neither, the server's index."""

    model_config = ConfigDict(
        extra="forbid", json_schema_extra={"examples": [{"claim": "Dogs cost extra.", "text": "Dogs stay free."}]}
    )

    claim: str = Field(description="a statement, or a yes/no question")
    each: bool | None = Field(None, description="the claim is a whole text: check every sentence of it")


def rank(service: Service, body: RankRequest, *, locating: bool = False) -> dict[str, Any]:
    """Return the JSON of `ranker rank` or `ranker locate`."""
    service.check_offered(body.provider, body.model)
    given, wordings = body.given(), body.wordings or ()
    return service.rank(body.question, given, given_options(body), locating=locating, wordings=wordings).to_dict()


def find(service: Service, body: RankRequest) -> dict[str, Any]:
    """Return the JSON of `ranker find`."""
    service.check_offered(body.provider, body.model)
    return service.find(body.question, body.given(), given_options(body), body.wordings or ()).to_dict()


def check(service: Service, body: CheckRequest) -> dict[str, Any]:
    """Return the JSON of `ranker check`."""
    service.check_offered(body.provider, body.model)
    return (service.check_each if body.each else service.check)(body.claim, body.given(), given_options(body)).to_dict()


def split(service: Service, body: SplitRequest) -> dict[str, Any]:
    """Return the lines of `ranker split` as `blocks`, with what was skipped."""
    given = body.given()
    if given is None:
        raise InputError("there is nothing to split; give text or blocks")
    document = service.split(given, given_options(body))
    rows = [block.to_row() for block in document.blocks]
    spans = [span.to_dict() for span in document.skipped]
    unread = {"unread": [one.to_dict() for one in document.unread]} if document.unread else {}
    return {"blocks": rows, "skipped": len(spans), "skippedSpans": spans, **unread}
