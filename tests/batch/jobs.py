"""Inputs for batch jobs, and ways to look at a job while it runs and after."""

import json
import random
import subprocess
import sys
import time

WORDS = ["refund", "guest", "room", "breakfast", "dog", "parking", "pool", "late", "checkout", "deposit", "lift"]


def prose(seed, paragraphs):
    chance = random.Random(seed)
    sentences = (" ".join(chance.choices(WORDS, k=12)).capitalize() + "." for _ in range(paragraphs))
    return f"# Note {seed}\n\n" + "\n\n".join(sentences) + "\n"


def write_documents(folder, count, paragraphs=3):
    folder.mkdir()
    for number in range(count):
        (folder / f"{number:04}.md").write_text(prose(number, paragraphs))
    return folder


def write_lines(path, records):
    path.write_text("".join((record if isinstance(record, str) else json.dumps(record)) + "\n" for record in records))
    return path


def write_questions(path, count):
    chance = random.Random(count)
    return write_lines(path, ({"id": f"q{n}", "question": " ".join(chance.sample(WORDS, 3))} for n in range(count)))


def rows(output, kind="results"):
    return [json.loads(line) for file in sorted(output.glob(f"{kind}-*")) for line in file.read_bytes().splitlines()]


def contents(output):
    return {file.name: file.read_bytes() for file in output.iterdir() if file.name != ".batch-lock"}


def published(output):
    return len(list(output.glob("results-*")))


def start(*arguments, prefix=(), **settings):
    command = [*prefix, sys.executable, "-m", "ranker", *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, text=True, start_new_session=True, **pipes | settings)


def wait_for(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "the condition never came about"
        time.sleep(0.005)
    return found


def messages(job):
    """Wait for a job, and return its standard error by line, without the progress that a slow run shows."""
    return [line for line in job.communicate(timeout=400)[1].splitlines() if line and "%|" not in line]
