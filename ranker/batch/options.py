"""What a batch job reads and writes, and how it is run."""

from dataclasses import dataclass

from ranker.base.checks import Options
from ranker.base.errors import InputError
from splitters.declared import option


@dataclass(frozen=True, slots=True, kw_only=True)
class JobOptions(Options):
    """The settings that belong to a job, and so stay the same when it is resumed."""

    output: str | None = option(None, "the folder or URL for the results", metavar="DIR")
    questions: str | None = option(
        None,
        "for rank and table: JSON Lines, CSV or one question a line; for decide: as for ranker run",
        metavar="FILE",
    )
    column: str | None = option(
        None, "for decide: the column that is asked about (default: state, text or input)", metavar="NAME"
    )
    index: str | None = option(None, "for rank and table: a stored index in place of files", metavar="INDEX")
    by_folder: bool = option(False, "for table: the files in each folder directly under a PATH make one row")
    locate: bool = option(False, "for rank: go down to sentences")
    embed: bool = option(False, "for split: add each block's vector, made by the preset that --model names")
    min_answered: float = option(
        0.5, "for table: below this, an open question is not stated", metavar="P", least=0, most=1
    )
    format: str = option("jsonl", "the format of the results", choices=("jsonl", "parquet"))
    shard_size: int | None = option(
        None,
        "the most records in a shard "
        "(default: 500 documents, or 5 in a table; 100 rows; 100 questions, or 20 with a judge)",
        least=1,
    )
    shard_bytes: int = option(2**20, "end a shard once its input is this large", least=1)


@dataclass(frozen=True, slots=True, kw_only=True)
class RunOptions(Options):
    """The settings of one run of a job. They change no row."""

    executor: str = option("local", "where shards run", choices=("local", "ray"))
    workers: int | None = option(None, "shards under way at once; what the cores allow by default", least=1)
    address: str | None = option(None, "for ray: a running cluster; without it a local Ray starts", metavar="HOST:PORT")
    shard_retries: int = option(2, "further attempts at a shard after an outage or a lost worker", least=0, most=100)
    retry_errors: bool = option(False, "also run the finished shards that have error rows again")
    restart: bool = option(False, "delete this output's earlier results and start over")

    def __post_init__(self) -> None:
        Options.__post_init__(self)
        if self.address is not None and self.executor != "ray":
            raise InputError("--address names a Ray cluster; add --executor ray")
