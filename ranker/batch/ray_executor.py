"""Run shards as Ray tasks. Placing them, and retrying them, is left to Ray."""

import contextlib
import logging
import os
from collections.abc import Generator, Iterator
from itertools import islice
from typing import Any

from ranker.base.errors import InputError, ProviderError, RankerError
from ranker.batch.job import MODEL_THREADS, Job
from ranker.batch.local_executor import share_cores
from ranker.batch.locations import cause
from ranker.batch.options import RunOptions
from ranker.batch.ray_session import session
from ranker.batch.records import Shard
from ranker.batch.shard import Outcome, run_shard
from ranker.models.cores import allowed_cores

_POLL_SECONDS = 10


def execute(job: Job, shards: Iterator[Shard], count: int, options: RunOptions) -> Generator[Outcome, None, None]:
    """Yield an outcome for each of the `count` shards, as they end. Closing the generator ends the tasks."""
    size, threads = share_cores(job, options.workers, count, allowed_cores())
    with session(options.address, size * threads) as ray:
        if options.address is not None:
            threads = _cluster_threads(ray, job)
        gpus = int(job.runs_model and job.settings.provider.device == "cuda")
        _check_room(ray, {"CPU": threads, "GPU": gpus}, grows=options.address is not None)
        task = ray.remote(
            num_cpus=threads,
            num_gpus=gpus,
            max_retries=options.shard_retries,
            retry_exceptions=[ProviderError],
            # By default a worker with a GPU ends after each task, and its model with it.
            max_calls=0,
        )(_run)
        shared, folder = ray.put(job.with_threads(threads)), os.getcwd()
        running: dict[Any, tuple[Shard, bool]] = {}

        def begin(shard: Shard, isolated: bool = False) -> None:
            running[task.remote(shared, shard, isolated, folder)] = shard, isolated

        while True:
            # Twice what fits, so that no worker waits and an autoscaler sees demand, yet input stays streamed.
            window = options.workers or max(2, 2 * int(ray.cluster_resources().get("CPU", 0)) // threads)
            for shard in islice(shards, max(0, window - len(running))):
                begin(shard)
            if not running:
                return
            for done in ray.wait(list(running), timeout=_POLL_SECONDS)[0]:
                shard, isolated = running.pop(done)
                try:
                    yield ray.get(done)
                except ray.exceptions.RayTaskError as error:
                    if not isinstance(error.cause, ProviderError):
                        raise _fatal(error.cause) from None
                    yield Outcome(shard.number, failure=str(error.cause))
                except ray.exceptions.RayError as error:
                    if isolated:
                        yield Outcome(shard.number, failure=f"Ray lost the task ({type(error).__name__}); see its logs")
                    else:
                        begin(shard, isolated=True)


def _run(job: Job, shard: Shard, isolated: bool, folder: str) -> Outcome:
    # Relative paths then mean what they did to the caller. A node without the folder can still use URLs.
    with contextlib.suppress(OSError):
        os.chdir(folder)
    return run_shard(job, shard, isolated)


def _cluster_threads(ray: Any, job: Job) -> int:
    if not job.runs_model:
        return 1
    sizes = [int(node["Resources"].get("CPU", 0)) for node in ray.nodes() if node["Alive"]]
    return job.settings.provider.threads or min([MODEL_THREADS, *filter(None, sizes)])


def _check_room(ray: Any, needs: dict[str, int], *, grows: bool) -> None:
    nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
    if not any(all(node.get(name, 0) >= amount for name, amount in needs.items()) for node in nodes):
        lack = f"no Ray node has {needs['CPU']} CPUs and {needs['GPU']} GPUs"
        if not grows:
            raise InputError(f"{lack}; use --device cpu")
        logging.getLogger("ranker").warning(f"{lack}; waiting for one to join")


def _fatal(error: Any) -> Exception:
    if isinstance(error, RankerError):
        return error
    return ProviderError(f"a Ray worker failed ({cause(error)}); each node needs the same noulrank and extras")
