"""The `gemma` decider: the local one, on Google's Gemma models."""

from typing import ClassVar

from ranker.base.errors import ProviderError
from ranker.models.spec import ModelSpec
from ranker.providers.local.decider import LocalDecider

EMBEDDER = ModelSpec("google/embeddinggemma-300m", None, "embed")
READER = ModelSpec("google/gemma-3-1b-it", None, "read")


class GemmaDecider(LocalDecider):
    """It borrows the weights of `local`, which were fitted for other models."""

    name = "gemma"
    _PRESETS: ClassVar[dict[str, tuple[ModelSpec, ...]]] = {"balanced": (EMBEDDER, READER), "fast": (EMBEDDER,)}

    def _revision(self, spec: ModelSpec) -> str:
        try:
            return super()._revision(spec)
        except ProviderError as error:
            if spec not in (EMBEDDER, READER):
                raise
            raise ProviderError(
                f"{error} (Gemma models are gated, so a download needs their terms accepted and HF_TOKEN set; "
                "no other model is used in their place, and --provider local needs no account)"
            ) from error
