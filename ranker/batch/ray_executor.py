"""Run shards as Ray tasks. Placing them, and retrying them, is left to Ray."""

import contextlib
import logging
import os
from collections.abc import Iterator
from concurrent.futures import Future

from ranker.base.errors import InputError, ProviderError, RankerError
from ranker.batch.executor import MODEL_THREADS, Executor, share_cores
from ranker.batch.job import Job
from ranker.batch.locations import cause
from ranker.batch.options import RunOptions
from ranker.batch.ray_session import session
from ranker.batch.records import Shard
from ranker.batch.shard import Outcome, run_shard
from ranker.batch.worker import WorkerLost
from ranker.models.cores import allowed_cores


@contextlib.contextmanager
def ray_executor(job: Job, shards: int, options: RunOptions) -> Iterator[Executor]:
    """Join a cluster, or start a Ray for this many shards. The tasks end with the block."""
    size, threads = share_cores(job, options.workers, shards, allowed_cores())
    with session(options.address, size * threads) as ray:
        nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
        if options.address is not None and job.runs_model:
            cpus = filter(None, (int(node.get("CPU", 0)) for node in nodes))
            threads = job.settings.provider.threads or min([MODEL_THREADS, *cpus])
        gpus = int(job.runs_model and job.settings.provider.device == "cuda")
        if not any(node.get("CPU", 0) >= threads and node.get("GPU", 0) >= gpus for node in nodes):
            lack = f"no Ray node has {threads} CPUs and {gpus} GPUs"
            if options.address is None:
                raise InputError(f"{lack}; use --device cpu")
            logging.getLogger("ranker").warning(f"{lack}; waiting for one to join")
        task = ray.remote(
            num_cpus=threads,
            num_gpus=gpus,
            max_retries=options.shard_retries,
            retry_exceptions=[ProviderError],
            # By default a worker with a GPU ends after each task, and its model with it.
            max_calls=0,
        )(_run)
        shared = ray.put(job.with_settings(threads=threads))
        folder = os.getcwd()

        def result(future: Future[Outcome]) -> Outcome:
            try:
                return future.result()
            except ray.exceptions.RayTaskError as error:
                if isinstance(error.cause, RankerError):
                    raise error.cause from None
                remedy = "each node needs the same noulrank and extras"
                raise RankerError(f"a Ray worker failed ({cause(error.cause)}); {remedy}") from None
            except ray.exceptions.RayError as error:
                raise WorkerLost(f"Ray lost the task ({type(error).__name__}); see its logs") from None

        yield Executor(
            submit=lambda shard, isolated: task.remote(shared, shard, isolated, folder).future(),
            # Twice what fits, so that no worker waits and an autoscaler sees demand, yet input stays streamed.
            width=lambda: options.workers or max(2, 2 * int(ray.cluster_resources().get("CPU", 0)) // threads),
            retries=0,
            result=result,
        )


def _run(job: Job, shard: Shard, isolated: bool, folder: str) -> Outcome:
    # Relative paths then mean what they did to the caller. A node without the folder can still use URLs.
    with contextlib.suppress(OSError):
        os.chdir(folder)
    return run_shard(job, shard, isolated)
