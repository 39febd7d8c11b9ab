"""Run what is left of a planned job. Start here to follow a job from its manifest to its summary."""

import contextlib
import dataclasses
import logging
from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass
from typing import Any

from ranker.base.errors import InputError, ProviderError
from ranker.batch.executor import local_executor
from ranker.batch.files import digest
from ranker.batch.job import Tally
from ranker.batch.manifest import difference, is_outdated, read_manifest
from ranker.batch.options import RunOptions
from ranker.batch.output import MANIFEST, SHEET
from ranker.batch.plan import Plan
from ranker.batch.ray_executor import ray_executor
from ranker.batch.shard import Outcome
from ranker.providers.spending import Estimate
from ranker.sources.skipping import shortened

# After this many shards in a row have used up their retries, the rest would fail too.
_FAILURES_IN_A_ROW = 3

_log = logging.getLogger("ranker")


@dataclass(slots=True)
class Summary(Tally):
    """The state of a job after a run. `rows`, `skipped` and `usage` count this run alone."""

    output: str
    records: int
    shards: int
    resumed: int
    unfinished: int = 0
    errors: int = 0
    #: Why the last shard to fail did so.
    failure: str | None = None

    def to_dict(self) -> dict[str, Any]:
        """Return the JSON that the command prints."""
        return {
            "output": self.output,
            "complete": not self.unfinished,
            "records": self.records,
            "errors": self.errors,
            "shards": self.shards,
            "unfinished": self.unfinished,
            "resumed": self.resumed,
            "rows": self.rows,
            "skipped": self.skipped,
            "usage": self.usage.to_dict(),
            **({"unread": [one.to_dict() for one in shortened(self.unread)]} if self.unread else {}),
        }


#: Called with the work that earlier runs did; within the block, what it yields is called with each shard's.
Progress = Callable[[int], contextlib.AbstractContextManager[Callable[[int], object]]]


def run_job(plan: Plan, options: RunOptions, progress: Progress) -> Summary:
    """Run the shards that have no results yet. An outage leaves some unfinished; other failures are raised."""
    output, count = plan.output, plan.manifest.shards
    with output.claimed():
        job = dataclasses.replace(plan.job, id=_adopt(plan, options)).with_settings(max_input_tokens=None)
        done = output.shards("results").keys() & range(count)
        _check_budget(plan, done)
        summary = Summary(output.location, plan.manifest.records, count, resumed=len(done))
        summary.unread += job.unread if job.action == "split" else ()
        if len(done) < count:
            start = ray_executor if options.executor == "ray" else local_executor
            done_before = sum(plan.weights[number] for number in done)
            with progress(done_before) as advance, start(job, count - len(done), options) as executor:
                for number in _published(executor.outcomes(plan.shards(without=done)), summary):
                    advance(plan.weights[number])
        # The folder has the last word, so that a worker that wrote elsewhere cannot pass for a success.
        done = output.shards("results").keys() & range(count)
        summary.unfinished = count - len(done)
        if not summary.unfinished:
            job.finish(output)
        errors = output.shards("errors")
        summary.errors = sum((output.read(errors[number]) or b"").count(b"\n") for number in errors.keys() & done)
    return summary


def estimate(plan: Plan, *, without: Container[int] = ()) -> Estimate:
    """Count what the shards would send to a service, and send nothing."""
    counted = Estimate()
    job = dataclasses.replace(plan.job, dry_run=counted).with_settings(max_input_tokens=None)
    job.begin(0)
    for shard in plan.shards(without=without):
        for record in shard.records:
            job.rows(record)
    return counted


def _adopt(plan: Plan, options: RunOptions) -> str:
    """Make the output this job's, or refuse to. Return the fingerprint of its manifest."""
    output = plan.output
    stored, results, errors = output.read(MANIFEST), output.shards("results"), output.shards("errors")
    if stored is None and (results or errors):
        raise InputError(f"{output.location} holds results but no {MANIFEST}; delete them, or choose another --output")
    # A job that has finished no shard has nothing to lose, so a mistake in its settings is simply corrected.
    if stored is not None and results and not options.restart:
        begun = read_manifest(stored, f"{output.location}/{MANIFEST}")
        if change := difference(begun, plan.manifest, plan.job):
            raise InputError(
                f"{output.location} holds another job: {change}; start over with --restart, or choose another --output"
            )
        again = errors.keys() & results if options.retry_errors else set()
        if not (is_outdated(begun, plan.manifest) and (again or len(results) < begun.shards)):
            output.remove(results[number] for number in again)
            return digest([stored])
        prefix = output.set_aside([*results.values(), *errors.values(), SHEET, MANIFEST], digest([stored]))
        _log.warning(
            "the local model now gives other scores than when this job began, so every shard is run again; "
            "the earlier files are kept in %s as %s*",
            *(output.location, prefix),
        )
    # Results go first: whenever this is cut short, those that remain still belong to the manifest.
    output.remove([*results.values(), *errors.values(), SHEET])
    output.write(MANIFEST, [plan.manifest.to_bytes()])
    return digest([plan.manifest.to_bytes()])


def _published(outcomes: Iterator[tuple[int, Outcome | ProviderError]], summary: Summary) -> Iterator[int]:
    """Add each outcome to the summary, and yield the numbers of the shards that were published."""
    in_a_row = 0
    shown: list[str] = []
    for number, outcome in outcomes:
        if isinstance(outcome, ProviderError):
            summary.failure = str(outcome)
            in_a_row += 1
            if in_a_row == _FAILURES_IN_A_ROW:
                return
            continue
        # Each worker gives the collection's warnings anew.
        for warning in outcome.warnings:
            if warning not in shown:
                _log.warning(warning)
        shown, in_a_row = outcome.warnings or shown, 0
        summary.add(outcome)
        yield number


def _check_budget(plan: Plan, done: Container[int]) -> None:
    """Hold the whole run to the budget. The job goes without it, or the pipeline would apply it to each question."""
    provider = plan.job.settings.provider
    if provider.max_input_tokens is not None and provider.sends:
        tokens = sum(estimate(plan, without=done).requests)
        if tokens > provider.max_input_tokens:
            raise InputError(
                f"this run would send about {tokens} input tokens, past --maxInputTokens "
                f"{provider.max_input_tokens}; raise it, or lower --shortlist"
            )
