"""Run shards in processes on this machine."""

import logging
import math
from collections.abc import Generator, Iterator
from multiprocessing.connection import wait

from ranker.base.errors import ProviderError
from ranker.batch.job import MODEL_THREADS, Job
from ranker.batch.options import RunOptions
from ranker.batch.records import Shard
from ranker.batch.shard import Outcome, run_shard
from ranker.batch.worker import Worker, WorkerLost
from ranker.models.cores import allowed_cores
from ranker.providers.catalog import REMOTE

# More would mostly run into a service's rate limit.
_SERVICE_WORKERS = 4


def share_cores(job: Job, workers: int | None, shards: int, cores: int) -> tuple[int, int]:
    """Return the number of workers and the threads of each. What the caller left open is made to fit the cores."""
    provider = job.settings.provider
    if workers is None:
        if provider.provider in REMOTE:
            workers = min(cores, _SERVICE_WORKERS)
        elif not job.runs_model:
            workers = cores
        elif provider.device == "cuda":
            workers = 1
        else:
            workers = cores // provider.threads if provider.threads else math.ceil(cores / MODEL_THREADS)
    workers = max(1, min(workers, shards))
    return workers, (provider.threads or max(1, cores // workers)) if job.runs_model else 1


def execute(job: Job, shards: Iterator[Shard], count: int, options: RunOptions) -> Generator[Outcome, None, None]:
    """Yield an outcome for each of the `count` shards, as they end. Closing the generator stops the workers."""
    cores = allowed_cores()
    size, threads = share_cores(job, options.workers, count, cores)
    if size * threads > cores and job.settings.provider.provider not in REMOTE:
        logging.getLogger("ranker").warning(f"{size * threads} threads will share {cores} cores; lower --workers")
    job = job.with_threads(threads)
    workers: list[Worker] = []
    # For each busy worker: its shard, and how many attempts at it have failed.
    busy: dict[Worker, tuple[Shard, int]] = {}

    def begin(worker: Worker, shard: Shard | None, failures: int = 0) -> None:
        if shard is not None:
            worker.send(run_shard, job, shard, failures > options.shard_retries)
            busy[worker] = shard, failures

    try:
        workers.extend(Worker(threads) for _ in range(size))
        for worker in workers:
            begin(worker, next(shards, None))
        while busy:
            ready = wait([worker.pipe for worker in busy])
            for worker in [worker for worker in busy if worker.pipe in ready]:
                shard, failures = busy.pop(worker)
                try:
                    outcome = worker.receive()
                except ProviderError as error:
                    # A shard that kills its worker every time gets one more attempt, in isolation.
                    if failures < options.shard_retries + isinstance(error, WorkerLost):
                        begin(worker, shard, failures + 1)
                        continue
                    outcome = Outcome(shard.number, failure=str(error))
                yield outcome
                begin(worker, next(shards, None))
    finally:
        for worker in workers:
            worker.stop()
