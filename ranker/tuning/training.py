"""One pass over the examples, which can be stopped and taken up again."""

import hashlib
import json
import logging
import random
import time
from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from ranker.base.publishing import publish
from ranker.models.adapter import Changes, digest_of
from ranker.models.loader import ModelLoader
from ranker.models.spec import ModelSpec
from ranker.tuning.examples import Example
from ranker.tuning.network import Network

_BATCH = 16
# A batch is run in parts of like length, since padding costs as much as text.
_PART, _POOL = 4, 256
_WARM_SHARE, _DECAY_SHARE = 0.05, 0.5
_SAVE_SECONDS = 60
_MOMENTS = ("step", "exp_avg", "exp_avg_sq")

_log = logging.getLogger("ranker")


def train(
    spec: ModelSpec, examples: Sequence[Example], checkpoint: Path, loader: ModelLoader, *, rate: float = 1e-3
) -> Changes:
    """Return the spec's adapter after one pass. A `checkpoint` of the same model, examples and rate is resumed."""
    torch.set_num_threads(loader.threads)
    torch.manual_seed(0)
    network = Network(spec, loader.load(spec), loader.device, loader.threads)
    tokens = list(map(network.tokens, examples))
    batches = _batches([len(one.ids) for one in tokens])
    optimizer = torch.optim.AdamW(network.parameters.values(), rate, weight_decay=0, fused=True)
    described = [spec.name, spec.adapter and digest_of(spec.adapter), rate, examples]
    job = hashlib.sha256(json.dumps(described).encode()).hexdigest()
    saved, losses = time.monotonic(), []
    for step in range(_resume(checkpoint, job, network, optimizer), len(batches)):
        done = (step + 0.5) / len(batches)
        optimizer.param_groups[0]["lr"] = rate * min(1, done / _WARM_SHARE, (1 - done) / _DECAY_SHARE)
        for part in batches[step]:
            loss = network.loss([tokens[at] for at in part], [examples[at].label for at in part])
            (loss / _BATCH).backward()  # type: ignore[no-untyped-call]
            losses.append(loss.item() / len(part))
        torch.nn.utils.clip_grad_norm_(network.parameters.values(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        if time.monotonic() - saved > _SAVE_SECONDS or step + 1 == len(batches):
            _save(checkpoint, job, step + 1, network, optimizer)
            _log.info("step %d of %d, loss %.3f", step + 1, len(batches), sum(losses) / len(losses))
            saved, losses = time.monotonic(), []
    return network.changes()


def _batches(lengths: Sequence[int]) -> list[list[list[int]]]:
    draw, order, parts = random.Random(0), list(range(len(lengths))), []
    draw.shuffle(order)
    for start in range(0, len(order), _POOL):
        pool = sorted(order[start : start + _POOL], key=lengths.__getitem__)
        parts += [pool[at : at + _PART] for at in range(0, len(pool), _PART)]
    draw.shuffle(parts)
    return [parts[at : at + _BATCH // _PART] for at in range(0, len(parts), _BATCH // _PART)]


def _save(path: Path, job: str, steps: int, network: Network, optimizer: torch.optim.Optimizer) -> None:
    tensors: dict[str, torch.Tensor] = {}
    for name, value in network.parameters.items():
        tensors |= {name: value.detach()} | {f"{name}/{key}": optimizer.state[value][key] for key in _MOMENTS}
    publish(path, save(tensors, {"job": job, "steps": str(steps)}))


def _resume(path: Path, job: str, network: Network, optimizer: torch.optim.Optimizer) -> int:
    """Return how many steps a checkpoint of this job has done, with its weights and moments in place."""
    try:
        with safe_open(path, framework="pt") as file:
            if (about := file.metadata() or {}).get("job") != job:
                return 0
            for name, value in network.parameters.items():
                value.data.copy_(file.get_tensor(name))
                optimizer.state[value] = {k: file.get_tensor(f"{name}/{k}").to(value.device).clone() for k in _MOMENTS}
    except (OSError, SafetensorError):
        return 0
    _log.info("resuming after step %s", about["steps"])
    return int(about["steps"])
