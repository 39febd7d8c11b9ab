"""Find the files to read under the paths that a caller names."""

import logging
import os
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from ranker.base.errors import InputError
from ranker.sources.decoding import HEAD_BYTES, is_binary
from ranker.sources.formats import format_by_suffix, format_of
from ranker.sources.options import ReadOptions
from ranker.sources.skipping import EXCLUDED, FAULTY, IGNORED, LINKED, NOT_READ, SPECIAL, Skips, why_not_read

OnFault = Callable[[Path, InputError], object]
#: The ignore files in force, nearest first, each with the whole path of its folder.
_Rules = tuple[tuple[str, Any], ...]

_log = logging.getLogger("ranker")

# Version control, and the parts of a stored index.
_NEVER_READ = (".git", ".hg", ".svn", "noulrank-blocks", "noulrank.json", "noulrank.lock")
_LITTER = (".DS_Store", "Thumbs.db", "desktop.ini")
# Many endings of a host are also those of a file, such as .md, so most count only before a path or a port.
_WITHOUT_SCHEME = re.compile(
    r"www\.[\w-]+\.\w|(?:localhost|\d+(?:\.\d+){3})[:/]|[\w-][\w.-]*\.(?:[a-z]{2,}(?:/|:\d)|(?:com|net|edu|gov|io)$)",
    re.IGNORECASE,
)


def warn_passed_over(path: Path, error: InputError) -> None:
    """Say that something inside a folder could not be read."""
    _log.warning(f"passed over: {error}")


def find_files(
    paths: Iterable[str | os.PathLike[str]],
    read_options: ReadOptions,
    on_fault: OnFault = warn_passed_over,
    skips: Skips | None = None,
    *,
    confined: bool = False,
) -> Iterator[Path]:
    """Yield each named file, and the readable files in each named folder, in a fixed order and once each.

    A path that does not exist is an InputError, raised before anything is yielded. `on_fault` hears of
    whatever cannot be opened inside a folder. The files that are left out are counted in `skips`, for the
    caller to add to and report. Without it, they are reported when the walk ends. With `confined`, no link
    inside a folder is followed: what it leads to is read under its own name, or is not meant to be.
    """
    counted = skips or Skips()
    named = [existing(path) for path in paths]
    # A named file is read under that name, even where a named folder holds it too.
    files = {os.path.realpath(path): path for path in reversed(named) if not path.is_dir()}
    seen = set(files)
    links = len(counted.links)
    for path in named:
        real = os.path.realpath(path)
        if files.get(real) is path:
            yield path
        elif real not in seen:
            empty = True
            for file in _walk(path, read_options, seen, on_fault, counted, confined):
                empty = False
                yield file
            if empty and is_index(path):
                _log.warning(f"{path} is a stored index, and is passed over; to search it, give it to --index")
            elif empty:
                _log.warning(f"{path} has no readable files that pass --include, --exclude and .gitignore")
    for link in counted.links[links:]:
        if os.path.realpath(link) not in seen:
            why = f"{link} is a link that leads out of the folder or to something hidden; to have it read, name it"
            counted.add(link, LINKED, why, is_folder=os.path.isdir(link))
    if skips is None:
        counted.report()


def is_index(path: str | os.PathLike[str]) -> bool:
    """Tell whether a path is the folder of a stored index."""
    return os.path.isfile(os.path.join(path, "noulrank.json"))


def is_empty(path: str | os.PathLike[str]) -> bool:
    """Tell whether a path is a folder with nothing in it, as the place of a share is while that is not mounted."""
    with suppress(OSError, ValueError), os.scandir(path) as listing:
        return all(entry.name in _LITTER for entry in listing)
    return False


def existing(path: str | os.PathLike[str]) -> Path:
    """Return the path, or raise InputError if nothing is there."""
    try:
        os.stat(path)
    except (OSError, ValueError) as error:
        name = os.fspath(path)
        is_url = _WITHOUT_SCHEME.match(name) and not os.path.exists(name.partition("/")[0])
        if is_url and isinstance(error, FileNotFoundError):
            # A query may hold a key.
            shown = f"{name.partition('?')[0]:.300}"
            raise InputError(f"{shown} does not exist; if it is a URL, start it with https:// or http://") from None
        raise unreadable(name, error) from error
    return Path(path)


def unreadable(name: str, error: Exception) -> InputError:
    """Return the error for a path that cannot be opened or read."""
    if isinstance(error, FileNotFoundError):
        return InputError(f"{name:.300} does not exist; check the path" if name else "a path is empty; name a file")
    cause = getattr(error, "strerror", None) or error
    return InputError(f"{name:.300} cannot be read ({cause}); check the path and its permissions")


def _walk(
    top: Path, options: ReadOptions, seen: set[str], on_fault: OnFault, skips: Skips, confined: bool
) -> Iterator[Path]:
    include = compiled(_from_top(options.include, top), "--include") if options.include else None
    exclude = compiled(_from_top(options.exclude, top), "--exclude") if options.exclude else None
    real_top = Path(os.path.realpath(top))
    whole = _as_folder(real_top)

    def unwanted(entry: os.DirEntry[str], relative: str, rules: _Rules) -> str | None:
        is_folder = relative.endswith("/")
        if not options.no_ignore and (entry.name.startswith(".") or _is_ignored(whole + relative, rules)):
            return IGNORED
        if (exclude and exclude.match_file(relative)) or (include and not (is_folder or include.match_file(relative))):
            return EXCLUDED
        # Pipes, devices and broken links are neither.
        return None if is_folder or os.path.isfile(entry) else SPECIAL

    # Each entry: the path from the top (a folder's ends in a slash), the real path, the rules in force.
    pending = deque([("", str(real_top), () if options.no_ignore else _inherited_rules(real_top))])
    while pending:
        relative, real, rules = pending.popleft()
        if real in seen:
            continue
        seen.add(real)
        path = top / relative
        children = []
        try:
            if relative and not relative.endswith("/"):
                if _admits(path, skips):
                    yield path
                continue
            with os.scandir(path) as listing:
                # Word leaves ~$ files beside open documents.
                entries = [one for one in listing if one.name not in _NEVER_READ and not one.name.startswith("~$")]
        except OSError as error:
            if not relative:
                raise unreadable(str(path), error) from error
            fault = unreadable(str(path), error)
            on_fault(path, fault)
            skips.add(path, FAULTY, fault, is_folder=relative.endswith("/"))
            continue
        if not options.no_ignore and (spec := _read_rules(path / ".gitignore")):
            rules = ((whole + relative, spec), *rules)
        for entry in sorted(entries, key=lambda entry: entry.name):
            child = relative + entry.name + ("/" if os.path.isdir(entry) else "")
            if reason := unwanted(entry, child, rules):
                broken = reason == SPECIAL and not os.path.exists(entry)
                why = f"{top / child} is a link to nothing; bring back what it leads to" if broken else None
                skips.add(top / child, reason, why, is_folder=child.endswith("/"))
            elif not entry.is_symlink():
                children.append((child, os.path.join(real, entry.name), rules))
            elif confined:
                skips.links.append(top / child)
            else:
                # Links wait until the end, so that a file is known by its own name where it has one.
                pending.append((child, os.path.realpath(entry), rules))
        pending.extendleft(reversed(children))


def _admits(path: Path, skips: Skips) -> bool:
    """Tell whether a file is in a format that is read, and count it if not."""
    named = format_by_suffix(path.name)
    if named.is_binary or (named.suffixes and path.suffix.lower() == ".gz"):
        return True
    with path.open("rb") as file:
        if not is_binary(file.read(HEAD_BYTES)):
            return True
        file.seek(0)
        try:
            if format_of(file, str(path), "auto").is_binary:
                return True
            skips.add(path, NOT_READ, why_not_read(str(path)))
        except InputError as refusal:
            skips.add(path, NOT_READ, refusal)
    return False


def _from_top(globs: Iterable[str], top: Path) -> Iterator[str]:
    """Yield globs that start from the named folder. They may also spell the path to it, as it was typed."""
    typed = f"{top.as_posix()}/"
    for glob in globs:
        yield glob[1:] if glob.startswith("./") else glob
        if (path := glob.removeprefix("./")).startswith(typed) and path != typed:
            yield "/" + path.removeprefix(typed)


def _as_folder(path: Path) -> str:
    return path.as_posix().rstrip("/") + "/"


def _is_ignored(path: str, rules: _Rules) -> bool:
    verdicts = (spec.check_file(path.removeprefix(folder)).include for folder, spec in rules)
    return bool(next((verdict for verdict in verdicts if verdict is not None), False))


def _inherited_rules(top: Path) -> _Rules:
    """Return the rules that reach `top` from the rest of its repository."""
    folders = [top, *top.parents]
    whole = _as_folder(top)
    root = next((folder for folder in folders if os.path.exists(folder / ".git")), None)
    if root is None:
        return ()
    files = [*((folder, ".gitignore") for folder in folders[1 : folders.index(root) + 1]), (root, ".git/info/exclude")]
    found = [(_as_folder(folder), spec) for folder, name in files if (spec := _read_rules(folder / name))]
    # Whoever names an ignored folder wants it read.
    return tuple(
        one for one in found if one[0] == whole or not (_is_ignored(whole, (one,)) or _is_ignored(f"{whole}\0", (one,)))
    )


def _read_rules(file: Path) -> Any:
    if not os.path.isfile(file):
        return None
    try:
        lines = os.fsdecode(file.read_bytes()).removeprefix("\ufeff").splitlines()
    except OSError as error:
        warn_passed_over(file, unreadable(str(file), error))
        return None
    valid = []
    for line in lines:
        with suppress(InputError):  # Git passes over a malformed line too.
            compiled([line], str(file))
            valid.append(line)
    return compiled(valid, str(file))


def compiled(globs: Iterable[str], origin: str) -> Any:
    """Return a matcher of globs, which are written as in .gitignore."""
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines(globs)
    except (ValueError, re.error) as error:
        raise InputError(f"{origin} has a malformed glob ({error}); write it as in .gitignore") from error
