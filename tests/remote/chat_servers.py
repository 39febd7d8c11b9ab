"""What the scripted server answers to be like the vendors' chat servers, by their docs and their users' reports."""

import json

from tests.remote.scripted import Response, listing

_OPENAI = {"model", "messages", "temperature", "logprobs", "top_logprobs", "response_format"}
_OPENAI |= {"max_tokens", "max_completion_tokens", "reasoning_effort"}


def refused(message, param=None, status=400):
    return Response({"error": {"message": message, "type": "invalid_request_error", "param": param}}, status)


def ollama(answer):
    """A model that thinks unless told not to in the one field that Ollama reads."""
    thinking = listing({"Okay": 0.9999, "A": 0.000006})
    return lambda request: answer(request) if request.body.get("reasoning_effort") == "none" else thinking


def gpt_4(answer):
    def serve(request):
        if unknown := sorted(request.body.keys() - (_OPENAI - {"reasoning_effort"})):
            return refused(f"Unrecognized request arguments supplied: {', '.join(unknown)}")
        return answer(request)

    return serve


def gpt_5(answer):
    def serve(request):
        body = request.body
        for name in sorted(body.keys() - _OPENAI):
            return refused(f"Unknown parameter: '{name}'.", name)
        if "max_tokens" in body:
            return refused("Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.", "max_tokens")
        if body.get("top_logprobs", 0) > 5:
            return refused("Invalid value for 'top_logprobs': must be less than or equal to 5.", "top_logprobs")
        if body["max_completion_tokens"] < 8:
            return refused("Could not finish the message because max_tokens or model output limit was reached.")
        return answer(request)

    return serve


def o_series(answer):
    def serve(request):
        if "reasoning_effort" in request.body:
            return refused("Unsupported value: 'none' with this model.", "reasoning_effort")
        if "temperature" in request.body:
            return refused("Unsupported value: 'temperature' does not support 0 with this model.", "temperature")
        if request.body.get("logprobs"):
            return refused("You are not allowed to request logprobs from this model", status=403)
        return answer(request)

    return gpt_5(serve)


def old_vllm(answer):
    def serve(request):
        if "reasoning_effort" in request.body:
            fault = {"loc": ["body", "reasoning_effort"], "msg": "Input should be 'low', 'medium' or 'high'"}
            return Response({"detail": [fault]}, 422)
        return answer(request)

    return serve


def passage_in(request):
    return request.body["messages"][0]["content"].partition("<passage>\n")[2].rpartition("\n</passage>")[0]


def saying(content):
    return {"model": "served", "choices": [{"message": {"role": "assistant", "content": content}}]}


def reader(label_of, *, first=None):
    """A model that gives each passage the label that `label_of` does. `first` replaces its reply of one token."""

    def serve(request):
        passage = passage_in(request)
        label = label_of(passage)
        if "response_format" in request.body:
            return saying(json.dumps({"quote": "" if label == "silent" else passage[-12:], "answer": label}))
        letters = {"yes": " A", "no": " B", "silent": " C"}
        return first or listing(dict.fromkeys(letters.values(), 0.02) | {letters[label]: 0.96})

    return serve
