"""What a table has a row for: a file, a folder of files, a line of a corpus, or a document in an index."""

import functools
import logging
import os
import posixpath
from collections.abc import Callable, Sequence

from ranker.base.errors import InputError
from ranker.batch.files import File, changed, digest, list_files
from ranker.batch.job import Job
from ranker.batch.locations import local_path
from ranker.batch.output import MANIFEST, is_a_jobs_name
from ranker.batch.records import Record, line_records
from ranker.batch.splitting import read_document
from ranker.retrieval.filters import Filter
from ranker.retrieval.index import Index, store_of
from ranker.retrieval.index.snapshot import Snapshot
from ranker.sources.skipping import Skips
from ranker.tables.saved import is_a_table
from splitters.block import Document, Unread


def table_files(job: Job, paths: Sequence[str], unwanted: Callable[[str], bool]) -> list[File]:
    """Return every file that may hold text, whether or not it can be read. An earlier table is none."""
    if job.options.index is not None:
        files = [file for file in _indexed(job, paths) if not (os.path.isfile(file.name) and _is_a_result(file, job))]
    else:
        named, skips = {os.path.normpath(path) for path in paths}, Skips()
        found = {file.name: file for file in list_files(paths, job.settings.read, unwanted, skips=skips)}
        for path, unread in skips.unread().items():
            if not unwanted(name := path.as_posix()):
                found.setdefault(name, File(name, fault=unread.reason))
        files = [file for file in found.values() if os.path.normpath(file.name) in named or not _is_a_result(file, job)]
    return _by_folder(files, paths) if job.options.by_folder else files


def read_documents(job: Job, record: Record) -> list[Document]:
    """Return a row's documents. One that gives no text says why in `unread`, and a failure of storage is raised."""
    if record.file and record.file.parts:
        return [one for part in record.file.parts for one in read_documents(job, Record(part.name, file=part))]
    try:
        document = read_document(record, job.settings) if job.options.index is None else _from_index(job, record)
    except Exception as error:
        return [Document((), unread=(Unread(record.source, record.blamed(error)),))]
    if document.blocks or document.unread:
        return [document]
    holds = "only machine data; pass --keepMachineData to read that" if document.skipped else "no text; check the file"
    return [Document((), unread=(Unread(record.source, f"{record.place} holds {holds}"),))]


def _is_a_result(file: File, job: Job) -> bool:
    folder, name = posixpath.split(file.name)
    if is_a_jobs_name(name) and os.path.exists(os.path.join(folder, MANIFEST)):
        return True
    if file.fault or not name.lower().endswith((".csv", ".xlsx", ".jsonl", ".ndjson")):
        return False
    first = None if name.lower().endswith(".xlsx") else next(line_records(file.name, job.settings.read), None)
    if found := is_a_table(local_path(file.name) or "", first.json or "" if first else ""):
        logging.getLogger("ranker").info("%s is an earlier table, and no document; name it to have it read", file.name)
    return found


def _by_folder(files: Sequence[File], paths: Sequence[str]) -> list[File]:
    """Join the files of each folder that lies directly under a path, or else under all that the files share."""
    shared = "/".join(os.path.commonprefix([file.name.split("/")[:-1] for file in files]))  # noqa: RUF071
    tops = [path.rstrip("/") if "://" in path else posixpath.normpath(path.replace(os.sep, "/")) for path in paths]
    starts = ["" if top in ("", ".") else f"{top}/" for top in tops or [shared]]
    groups: dict[str, list[File]] = {}
    for file in files:
        start = max((start for start in starts if file.name.startswith(start)), key=len, default=file.name)
        groups.setdefault(start + file.name.removeprefix(start).partition("/")[0], []).append(file)
    return [parts[0] if parts[0].name == name else _folder(name, parts) for name, parts in groups.items()]


def _folder(name: str, parts: Sequence[File]) -> File:
    fingerprint = digest((part.name, part.fingerprint) for part in parts)
    return File(name, sum(part.size_bytes for part in parts), fingerprint, parts=tuple(parts))


@functools.lru_cache(maxsize=1)
def _snapshot(path: str, fingerprint: str | None) -> Snapshot:
    if (snapshot := store_of(Index(path))).fingerprint() != fingerprint:
        raise changed(f"the index at {path}")
    return snapshot


def _indexed(job: Job, paths: Sequence[str]) -> list[File]:
    snapshot = _snapshot(os.path.abspath(job.options.index or ""), job.index_fingerprint)
    unread = snapshot.commit.state.unread.values() if snapshot.commit.state else ()
    held = dict.fromkeys([*snapshot.sources, *(one.source for one in unread if one.source)])
    for path in paths:
        if not Filter((path,), ()).sources_among(held):
            raise InputError(f"the index holds nothing under {path:.200}; name paths as they were added to it")
    if not held:
        raise InputError(f"the index at {job.options.index} is empty; run: ranker index add INDEX PATH")
    wanted = Filter(tuple(paths) or None, ()).sources_among(held)
    documents = ((name, snapshot.blocks_of(name)) for name in held if name in wanted)
    return [
        File(name, sum(len(one.text) for one in blocks), digest((one.start, one.text, one.digest) for one in blocks))
        for name, blocks in documents
    ]


def _from_index(job: Job, record: Record) -> Document:
    snapshot, name = _snapshot(os.path.abspath(job.options.index or ""), job.index_fingerprint), record.source
    unread = tuple(one for one in snapshot.unread(Filter((name,), ())) if one.source == name)
    if snapshot.is_stale(name):
        unread += (Unread(name, f"{name} has changed since the index read it; run: ranker index add INDEX"),)
    return Document(tuple(snapshot.blocks_of(name)), unread=unread)
