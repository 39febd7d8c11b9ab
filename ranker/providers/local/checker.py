"""The `local` checker: the preset's reader is asked what each of the best blocks says of a claim."""

import functools
import hashlib
import json
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from ranker.base.judgment import Candidate, Scale, Usage
from ranker.base.notices import say_once
from ranker.base.verdict import OUTCOMES, Chances, Findings
from ranker.models import published
from ranker.providers.local.fusion import Numbers, Signals, Weights, weigh
from ranker.providers.local.inference import METHOD_VERSION, claim_signals
from ranker.providers.local.presets import preset_for
from ranker.providers.local.replacing import replaced, replacements
from ranker.providers.local.scripts import in_another_script
from ranker.providers.local.softmax import softmax
from ranker.providers.options import ProviderOptions

#: By reader, as `python -m benchmarks.verdicts --write` fitted them.
FITS_FILE = Path(__file__).with_name("verdict_fits.json")

#: For "yes" and for "no": the log-odds that a block settles the claim so, against its saying nothing.
Fit = Mapping[str, Weights]


class LocalChecker:
    """Checks claims with a local reader, which loads on first use. A preset that has none borrows the default's."""

    name = "local"
    scale: Scale = "estimate"
    blocks = 2

    def __init__(self, options: ProviderOptions) -> None:
        preset, self._loader = preset_for(options), options.model_loader()
        preset = replaced(preset, replacements(preset, options))
        self.reader = next((spec for spec in preset.specs if spec.task == "read"), published.READER)
        self.model = preset.model if self.reader in preset.specs else f"{preset.model}+{self.reader.name}"
        self._fit = shipped_fits().get(self.reader.name) or shipped_fits()[published.READER.name]
        described = json.dumps([METHOD_VERSION, self.blocks, self._fit], sort_keys=True)
        self.method = hashlib.sha256(described.encode()).hexdigest()[:12]

    def check(self, claim: str, blocks: Sequence[Candidate]) -> Findings:
        """Return what the blocks say of the claim."""
        if self.reader.name not in shipped_fits():
            say_once(f"{self.reader.name} has no fitted verdicts; fit your own with ranker calibrate")
        elif in_another_script([claim]) or in_another_script(block.plain for block in blocks):
            say_once("the local reader reads English, and this text is in another script; try --provider lm")
        signals, tokens = self.signals(claim, blocks)
        together, each = chances(self._fit, signals)
        revision = self._loader.load(self.reader).prepared.revision
        return Findings(together=together, each=each, revision=revision, usage=Usage(tokens))

    def signals(self, claim: str, blocks: Sequence[Candidate]) -> tuple[Signals, int]:
        """Return the raw signals, which is what the weights are fitted on, and the tokens read."""
        reader, embedder = map(self._loader.load, (self.reader, published.EMBEDDER))
        return claim_signals(reader, embedder, claim, blocks, self._loader.threads)


def chances(fit: Fit, signals: Signals) -> tuple[Chances, list[Chances]]:
    """Return the verdict's probabilities, and each block's own.

    Either one block settles the claim, or none does. Each of those events has a weight, and silence has 1.
    """
    yes, no = weigh(fit["yes"], signals), weigh(fit["no"], signals)
    return _against_silence(yes, no), [_against_silence(yes[[at]], no[[at]]) for at in range(len(yes))]


def _against_silence(yes: Numbers, no: Numbers) -> Chances:
    logits = [float(np.logaddexp.reduce(yes)), float(np.logaddexp.reduce(no)), 0.0]
    return dict(zip(OUTCOMES, softmax(logits), strict=True))


@functools.cache
def shipped_fits() -> dict[str, Fit]:
    """Return the fits by the reader's name."""
    fits: dict[str, Fit] = json.loads(FITS_FILE.read_bytes())
    return fits
