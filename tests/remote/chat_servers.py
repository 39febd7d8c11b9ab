"""What the scripted server answers to be like the vendors' chat servers, by their docs and their users' reports."""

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
