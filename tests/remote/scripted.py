"""A real HTTP server on loopback that speaks every remote format, and misbehaves as a test tells it to."""

import json
import math
import re
import threading
import time
import zlib
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "sk-test-0123456789abcdef"
#: A text that holds this word gets a high score.
MARK = "warranty lasts"
VARIABLES = [
    *("TYPESAFE_API_KEY", "TYPESAFE_BASE_URL", "TYPESAFE_DEFAULT_MODEL", "OPENROUTER_API_KEY", "AI_GATEWAY_API_KEY"),
    *("OPENAI_API_KEY", "OPENAI_BASE_URL", "CO_API_KEY", "JINA_API_KEY", "VOYAGE_API_KEY"),
    *("AUX4_INFERENCE_BROKER_URL", "AUX4_INFERENCE_BROKER_TOKEN", "RANKER_CHAT_API_KEY"),
]


@dataclass
class Received:
    path: str
    headers: dict
    body: dict
    at: float


@dataclass
class Response:
    body: object = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    #: Seconds before the headers, and between the body's bytes.
    stall: float = 0
    trickle: float = 0
    cut: bool = False


def _level(value):
    text = json.dumps(value)
    return 0.9 if MARK in text else zlib.crc32(text.encode()) % 400 / 1000 + 0.001


def _shares(outcomes):
    weights = [_level(outcome) for outcome in outcomes]
    return [weight / sum(weights) for weight in weights]


def system_one(body):
    answers = {}
    for name, question in body["questions"].items():
        kind, criteria = question["type"], question.get("criteria")
        if kind == "noul":
            answers[name] = {"type": kind, "noul": _level([body["state"], question])}
            continue
        keys = list(criteria) if kind == "choice" else [str(n) for n in range(len(criteria))]
        shares = dict(zip(keys, _shares(criteria), strict=True))
        answers[name] = {"type": kind, "probabilities": shares, "confidence": 0.5} | (
            {"choice": max(shares, key=shares.get)}
            if kind == "choice"
            else {"score": sum(int(n) * p for n, p in shares.items()), "legend": dict(zip(keys, criteria, strict=True))}
        )
    return {"model": "jev-1.14.0", "answers": answers, "usage": {"input_tokens": 100, "output_tokens": 2}}


def decisions(body):
    answers = []
    for question in body["questions"]:
        answer = {"type": question["type"], "name": question["name"]}
        if question["type"] == "predicate":
            answers.append(answer | {"probability": _level([body["input"], question["instructions"]])})
            continue
        outcomes = question.get("choices") or [level | {"value": n} for n, level in enumerate(question["levels"])]
        shares = [
            {name: outcome[name] for name in outcome.keys() - {"description"}} | {"probability": share}
            for outcome, share in zip(outcomes, _shares(outcomes), strict=True)
        ]
        answers.append(
            answer
            | {"probabilities": shares, "confidence": 0.5}
            | (
                {"choice": max(shares, key=lambda share: share["probability"])["value"]}
                if "choices" in question
                else {"score": sum(share["value"] * share["probability"] for share in shares)}
            )
        )
    usage = {
        "input_tokens": 100,
        "output_tokens": 0,
        "total_tokens": 100,
        "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
        "output_tokens_details": {"reasoning_tokens": 0},
    }
    return {"model": body["model"], "answers": answers, "usage": usage}


def rerank(body):
    field_name = "score" if "texts" in body else "relevance_score"
    texts = body.get("texts") or body["documents"]
    results = [{"index": n, field_name: 20 * _level(text) - 10} for n, text in enumerate(texts)]
    results.sort(key=lambda result: -result[field_name])
    return results if "texts" in body else {"results": results, "usage": {"total_tokens": 100}}


def listing(chances):
    """Return a chat reply whose first token had these probabilities. Its text says something else."""
    listed = [{"token": token, "logprob": math.log(chance), "bytes": None} for token, chance in chances.items()]
    logprobs = {"content": [listed[0] | {"top_logprobs": listed}]}
    choice = {"index": 0, "finish_reason": "length", "message": {"role": "assistant", "content": "Z"}}
    head = {"id": "1", "created": 0, "object": "chat.completion", "model": "served"}
    usage = {"prompt_tokens": 100, "completion_tokens": 1, "total_tokens": 101}
    return head | {"choices": [choice | {"logprobs": logprobs}], "usage": usage}


def chat(body):
    text = body["messages"][0]["content"]
    options = dict(re.findall(r"^([A-Z])\. (.*)$", text, re.M))
    asked = text.partition("\nA. ")[0]
    shares = _shares([[asked if option.startswith("Yes") else len(asked), option] for option in options.values()])
    return listing({f" {letter}": share * 0.9 for letter, share in zip(options, shares, strict=True)} | {" The": 0.05})


def honest(request):
    route = request.path.partition("?")[0].rpartition("/")[2]
    return {"systemone": system_one, "decisions": decisions, "rerank": rerank, "completions": chat}[route](request.body)


class Server(ThreadingHTTPServer):
    """Gives each item of `script` in turn, then whatever `answer` makes of a request."""

    daemon_threads = True
    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script, self.answer, self.received = [], honest, []
        self.lock, self.closing, self.busy, self.most_busy = threading.Lock(), threading.Event(), 0, 0

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """A client that gives up on a stalled reply is part of the script."""

    def tamper(self, change):
        """Answer honestly, then let `change` edit the reply in place."""

        def answer(request):
            reply = honest(request)
            change(reply)
            return reply

        self.answer = answer


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def do_POST(self):
        server, body = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = Received(self.path, {name.lower(): text for name, text in self.headers.items()}, body, time.time())
        with server.lock:
            server.received.append(request)
            server.busy += 1
            server.most_busy = max(server.most_busy, server.busy)
            step = server.script.pop(0) if server.script else server.answer
        response = step(request) if callable(step) else step
        response = response if isinstance(response, Response) else Response(response)
        server.closing.wait(response.stall)
        with server.lock:
            server.busy -= 1
        data = response.body if isinstance(response.body, bytes) else json.dumps(response.body).encode()
        self.send_response(response.status)
        for name, text in ({"Content-Length": len(data)} | response.headers).items():
            self.send_header(name, str(text))
        self.end_headers()
        data = data[: len(data) // 2] if response.cut else data
        for piece in [data[n : n + 1] for n in range(len(data))] if response.trickle else [data]:
            self.wfile.write(piece)
            server.closing.wait(response.trickle)
