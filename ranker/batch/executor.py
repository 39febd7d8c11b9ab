"""Keep an executor supplied with shards, and the executor that runs them in processes on this machine."""

import contextlib
import logging
import math
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from itertools import islice
from typing import NamedTuple

from ranker.base.background import in_background
from ranker.base.errors import ProviderError
from ranker.batch.job import Job
from ranker.batch.options import RunOptions
from ranker.batch.records import Shard
from ranker.batch.shard import Outcome, run_shard
from ranker.batch.worker import Worker, WorkerLost
from ranker.models.cores import allowed_cores
from ranker.providers.options import REMOTE

# A model's threads run sequences side by side, so fewer and wider workers keep the cores as busy with fewer
# copies of the model in memory.
MODEL_THREADS = 4
# More would mostly run into a service's rate limit.
_SERVICE_WORKERS = 4
# A cluster may grow while its tasks run.
_POLL_SECONDS = 10


class Executor(NamedTuple):
    """Where `run_shard` runs."""

    #: Begins a shard, in isolation or not.
    submit: Callable[[Shard, bool], Future[Outcome]]
    #: How many shards may be under way now.
    width: Callable[[], int]
    #: The further attempts at a shard that the executor does not make by itself.
    retries: int
    #: Returns an outcome, or raises what the shard raised, or WorkerLost.
    result: Callable[[Future[Outcome]], Outcome] = Future.result

    def outcomes(self, shards: Iterator[Shard]) -> Iterator[tuple[int, Outcome | ProviderError]]:
        """Yield each shard's number as it ends, with its outcome, or with why it is left for a later run."""
        # For each shard under way, how many attempts at it have failed.
        running: dict[Future[Outcome], tuple[Shard, int]] = {}
        while True:
            for shard in islice(shards, max(0, self.width() - len(running))):
                running[self.submit(shard, False)] = shard, 0
            if not running:
                return
            for future in wait(running, _POLL_SECONDS, FIRST_COMPLETED).done:
                shard, failures = running.pop(future)
                try:
                    yield shard.number, self.result(future)
                except ProviderError as error:
                    # A shard that kills its worker every time gets one more attempt, in isolation.
                    if failures < self.retries + isinstance(error, WorkerLost):
                        running[self.submit(shard, failures == self.retries)] = shard, failures + 1
                    else:
                        yield shard.number, error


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


@contextlib.contextmanager
def local_executor(job: Job, shards: int, options: RunOptions) -> Iterator[Executor]:
    """Start workers for this many shards, and stop them when the block ends."""
    cores = allowed_cores()
    size, threads = share_cores(job, options.workers, shards, cores)
    if size * threads > cores and job.settings.provider.provider not in REMOTE:
        logging.getLogger("ranker").warning(f"{size * threads} threads will share {cores} cores; lower --workers")
    job = job.with_settings(threads=threads)
    latest: dict[Worker, Future[Outcome] | None] = {}

    def submit(shard: Shard, isolated: bool) -> Future[Outcome]:
        worker = next(worker for worker, future in latest.items() if future is None or future.done())
        worker.send(run_shard, job, shard, isolated)
        future = in_background(worker.receive)
        latest[worker] = future
        return future

    try:
        latest.update((Worker(threads), None) for _ in range(size))
        yield Executor(submit, lambda: size, options.shard_retries)
    finally:
        for worker in latest:
            worker.stop()
