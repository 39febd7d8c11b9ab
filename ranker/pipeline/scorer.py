"""Who gives a ranking its numbers, and whether the options suit them. Nothing here reads text or loads a model."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from ranker.base.errors import InputError
from ranker.base.judgment import Judge
from ranker.pipeline.options import Settings
from ranker.providers.traits import Traits
from ranker.retrieval.filters import Filter

if TYPE_CHECKING:
    from ranker.calibration.artifact import Calibration


@dataclass(frozen=True, slots=True)
class Scorer:
    """A judge and a calibration. With no judge, the first stage's own scores stand."""

    judge: Judge | None
    traits: Traits
    calibration: "Calibration | None" = None
    #: For a judge that is slow and reads all that it is given: a quick one, which says what to give it first.
    orders: Judge | None = None

    @property
    def name(self) -> str:
        return self.judge.name if self.judge else "hybrid" if self.traits.embedder else "bm25"

    @property
    def model(self) -> str | None:
        return self.judge.model if self.judge else None

    @property
    def relative(self) -> bool:
        """True when only the order of the scores means anything, so that there is no `answered`."""
        return self.calibration is None and (self.judge is None or self.judge.scale == "relative")

    def check(self, settings: Settings) -> None:
        """Refuse options that cannot work with this scorer."""
        options = settings.rank
        Filter.of(options.conditions)
        if self.calibration:
            self.calibration.check_provider(self.name, self.model)
        if options.threshold is not None and self.relative:
            raise InputError(
                f"--threshold {options.threshold} cannot apply to {self.name}'s relative scores; "
                "use --top, or choose a judge with --provider local"
            )
        if options.by == "document" and options.budget:
            raise InputError("--budget chooses passages, not documents; leave out --by document")
