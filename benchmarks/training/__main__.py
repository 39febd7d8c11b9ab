"""Train one of the shipped adapters from the published weights. Run it again to resume.

python -m benchmarks.training DATA cross-encoder|reader|large-reader --work FOLDER

DATA is a folder of the public sets that docs/quality.md names.
"""

import argparse
import dataclasses
import logging
from pathlib import Path

from benchmarks.training.mixes import MIXES
from ranker.models import published
from ranker.models.adapter import serialized
from ranker.models.loader import ModelLoader
from ranker.tuning.training import train

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("data", type=Path)
parser.add_argument("model", choices=list(MIXES))
parser.add_argument("--work", type=Path, required=True, help="a folder for checkpoints")
parser.add_argument("--device", default="cpu")
arguments = parser.parse_args()
logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
arguments.work.mkdir(parents=True, exist_ok=True)
spec, rounds = MIXES[arguments.model]
for number, (examples, rate) in enumerate(rounds(arguments.data), 1):
    file = arguments.work / f"{arguments.model}-{number}.safetensors"
    if not file.exists():
        changes = train(spec, examples, file.with_suffix(".progress"), ModelLoader(device=arguments.device), rate=rate)
        file.write_bytes(serialized(spec, changes))
    spec = dataclasses.replace(spec, adapter=str(file))
(published.ADAPTERS / f"{spec.name.partition('/')[2]}.safetensors").write_bytes(file.read_bytes())
