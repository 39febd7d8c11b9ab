"""What a judge can tell the first stage about the shortlist that it wants."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ranker.models.spec import ModelSpec


@dataclass(frozen=True, slots=True, kw_only=True)
class Traits:
    """A judge has them as `traits`. The defaults are those of a service, or of a caller's own judge."""

    #: The model by which blocks that have no stored vectors are embedded. None means that they are not.
    embedder: ModelSpec | None = None
    #: True if the judge uses `Candidate.similarity`, which is then worth having even when every block is read.
    weighs_similarity: bool = False
    #: True if a block's score falls when a better one is there, and the judge can be asked again for nothing.
    scores_compete: bool = False
    #: What the user should hear before the first search begins, such as the size of a download.
    notice: str | None = None
    #: Stands for whatever decides the scores besides the models. A calibration holds for one method only.
    method: str | None = None
    #: For a replay: by question, the texts of each set of blocks that has a recorded judgment.
    shortlists: Mapping[str, Sequence[Sequence[str]]] = field(default_factory=dict)
    #: Those of them that a release recorded which read blocks in other words.
    earlier_shortlists: Mapping[str, Sequence[Sequence[str]]] = field(default_factory=dict)
