"""Hold `ranker serve` under load, and check that it stays correct, responsive and flat in memory.

python -m benchmarks.load --clients 32 --seconds 60 [flags for ranker serve]
"""

import argparse
import asyncio
import json
import statistics
import subprocess
import sys
import threading
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import httpx
import psutil

_CORPORA = Path(__file__).parent.parent / "corpora"
_DOCUMENT_CHARS = 1500
_FLAT = 1.05

Call = tuple[str, dict[str, Any]]


@dataclass
class Tally:
    """What one spell of load saw."""

    statuses: Counter[int] = field(default_factory=Counter)
    seconds: list[float] = field(default_factory=list)
    different: int = 0
    health_seconds: list[float] = field(default_factory=list)
    unhealthy: int = 0
    megabytes: list[float] = field(default_factory=list)


def make_calls() -> list[Call]:
    """Return requests for four routes, over excerpts of the sample handbook."""
    text = (_CORPORA / "hotel.md").read_text(encoding="utf-8")
    lines = (_CORPORA / "questions.jsonl").read_text(encoding="utf-8").splitlines()
    calls: list[Call] = []
    for line, start in zip(lines, range(0, len(text), _DOCUMENT_CHARS), strict=False):
        question, excerpt = json.loads(line)["question"], text[start : start + _DOCUMENT_CHARS]
        calls += [
            ("/v1/rank", {"question": question, "text": excerpt}),
            ("/v1/locate", {"question": question, "text": excerpt}),
            ("/v2/rerank", {"query": question, "documents": excerpt.split("\n\n")}),
            ("/v1/split", {"text": excerpt}),
        ]
    return calls


def comparable(reply: httpx.Response) -> Any:
    """Return a reply without the id that is new each time."""
    return reply.json() | {"id": None}


async def load(url: str, pid: int, clients: int, seconds: float, calls: list[Call], expected: list[Any]) -> Tally:
    """Have each client send one request after another, while health and memory are sampled."""
    tally, until = Tally(), time.monotonic() + seconds

    async def ask(client: httpx.AsyncClient, turn: int) -> None:
        while (started := time.monotonic()) < until:
            turn = (turn + 1) % len(calls)
            reply = await client.post(calls[turn][0], json=calls[turn][1])
            tally.statuses[reply.status_code] += 1
            if reply.status_code == 200:
                tally.seconds.append(time.monotonic() - started)
                tally.different += comparable(reply) != expected[turn]
            await asyncio.sleep(float(reply.headers.get("Retry-After", 0)))

    async def watch(client: httpx.AsyncClient) -> None:
        while (started := time.monotonic()) < until:
            tally.unhealthy += (await client.get("/health")).status_code != 200
            tally.health_seconds.append(time.monotonic() - started)
            tally.megabytes.append(psutil.Process(pid).memory_info().rss / 1e6)
            await asyncio.sleep(0.2)

    limits = httpx.Limits(max_connections=None, max_keepalive_connections=None)
    async with httpx.AsyncClient(base_url=url, timeout=120, limits=limits, trust_env=False) as client:
        await asyncio.gather(watch(client), *(ask(client, turn) for turn in range(clients)))
    return tally


def measure(url: str, pid: int, clients: int, seconds: float) -> dict[str, Any]:
    """Return the figures for one client alone, and then for many."""
    calls = make_calls()
    with httpx.Client(base_url=url, timeout=120, trust_env=False) as client:
        expected = [comparable(client.post(route, json=body).raise_for_status()) for route, body in calls]
    figures: dict[str, Any] = {}
    for name, count, length in (("alone", 1, seconds / 6), ("together", clients, seconds)):
        started = time.monotonic()
        tally = asyncio.run(load(url, pid, count, length, calls, expected))
        quarter = max(1, len(tally.megabytes) // 4)
        figures[name] = {
            "clients": count,
            "statuses": dict(tally.statuses),
            "different": tally.different,
            "requestsPerSecond": round(len(tally.seconds) / (time.monotonic() - started), 1),
            "medianSeconds": round(statistics.median(tally.seconds), 3),
            "slowestSeconds": round(max(tally.seconds), 3),
            "healthChecks": len(tally.health_seconds),
            "unhealthy": tally.unhealthy,
            "slowestHealthSeconds": round(max(tally.health_seconds), 3),
            "megabytesByQuarter": [
                round(statistics.median(tally.megabytes[part * quarter :][:quarter] or tally.megabytes))
                for part in range(4)
            ],
        }
    return figures


def main() -> int:
    """Print the figures. The exit status is 1 if a reply failed or differed, or if memory grew."""
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--seconds", type=float, default=60)
    arguments, flags = parser.parse_known_args()
    command = [sys.executable, "-m", "ranker", "serve", "--port", "0", "--model", "fast", *flags]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            log = server.stderr or sys.exit("the server's log cannot be read")
            if "listening on" not in (first := log.readline()):
                sys.exit(first)
            threading.Thread(target=sys.stderr.writelines, args=(log,), daemon=True).start()
            figures = measure(first.split()[-1], server.pid, arguments.clients, arguments.seconds)
        finally:
            server.terminate()
            server.wait()
    print(json.dumps(figures, indent=2))
    together = figures["together"]
    _, settled, _, last = together["megabytesByQuarter"]
    failed = together["statuses"].keys() - {200, 429}
    return int(bool(failed or together["different"] or together["unhealthy"] or last > _FLAT * settled))


if __name__ == "__main__":
    sys.exit(main())
