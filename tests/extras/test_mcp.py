import contextlib
import json
import os
import re
import subprocess
import sys
import threading

import anyio
import httpx
import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from tests.sources.site import Site

pytestmark = pytest.mark.anyio

INN = """# Inn

## Pets

Dogs and cats stay free, up to two per room.

### Walks

The park is across the road.

## Food

Breakfast is served from seven until ten.
"""
COMMAND = [sys.executable, "-m", "ranker", "mcp"]


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs" / "inn.md").write_text(INN)
    (tmp_path / "wages.md").write_text("The cook earns nine pounds.")
    return tmp_path / "docs"


def started(*arguments, **settings):
    arguments = [*COMMAND[1:], *map(str, arguments)]
    return Client(StdioServerParameters(command=COMMAND[0], args=arguments, env=dict(os.environ)), **settings)


async def said(client, tool, *, error=False, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error == error, result
    return result.content[0].text


async def test_an_agent_finds_checks_and_reads_an_answer_and_is_told_when_there_is_none(folder):
    async with started(folder, mode="legacy") as client:
        tools = (await client.list_tools()).tools
        assert {tool.name: tool.input_schema.get("required") for tool in tools} == {
            "search": ["question"],
            "check": ["claim"],
            "read": ["source"],
            "list": None,
        }
        assert all(tool.description and tool.annotations.read_only_hint for tool in tools)

        found = await said(client, "search", question="What time can I eat in the morning?", top=1)
        assert re.fullmatch(
            r"Answered [\d.]+ In the words of \[1\]: .+\n\n\[1\] inn.md:13 \(Inn > Food\) section=food .*\nBreakfast.*",
            found,
        )
        assert "Breakfast is" in await said(client, "search", question="When is breakfast?", every=True)
        pets = await said(client, "search", question="How many pets may stay in a room?")
        assert "two" in pets.splitlines()[0]
        missing = await said(client, "search", question="How deep is the swimming pool?")
        assert missing.startswith("[not here]") and "Breakfast is" not in missing and "Dogs and" not in missing

        checked = await said(client, "check", claim="Dogs stay free.")
        assert checked.startswith("yes") and "section=pets" in checked and "Dogs and cats stay free" in checked

        each = await said(client, "check", claim="Thanks! Dogs stay free.", each=True)
        assert each.startswith("1 of 1 claims are supported.")

        section = await said(client, "read", source="inn.md", section="pets")
        assert section == "inn.md:3-9 (Inn > Pets)\n\n" + INN[INN.index("## Pets") : INN.index("\n\n## Food")]
        for outside in ("../wages.md", str(folder.parent / "wages.md")):
            assert "outside the collection" in await said(client, "read", source=outside, error=True)


@contextlib.contextmanager
def held_judge():
    """A rerank service that answers only once it is released."""
    release, asked = threading.Event(), []

    def reply(handler):
        documents = json.loads(handler.rfile.read(int(handler.headers["Content-Length"])))["documents"]
        asked.append(documents)
        release.wait()
        results = [{"index": at, "relevance_score": float("Dogs" in text)} for at, text in enumerate(documents)]
        handler.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n" + json.dumps({"results": results}).encode())

    with Site() as site:
        try:
            yield ("--provider", "rerank", "--baseUrl", site.put("/v1/rerank", reply), "--timeout", 300), release, asked
        finally:
            release.set()


async def test_slow_work_is_reported_holds_up_no_listing_and_may_be_cancelled(folder):
    with held_judge() as (flags, release, asked):
        async with started(folder, *flags) as client:
            for question in ("Under way?", "Still waiting?"):
                with anyio.CancelScope() as scope:

                    async def progress(done, total, message, scope=scope):
                        if asked and message == "searching":
                            scope.cancel()

                    await client.call_tool("search", {"question": question}, progress_callback=progress)
                assert scope.cancelled_caught
            assert "Busy: searching.\ninn.md" in await said(client, "list")
            assert "The park" in await said(client, "read", source="inn.md#walks")
            release.set()
            assert "Dogs and cats" in await said(client, "search", question="Dogs?", top=1)
            assert len(asked) == 2


def test_only_protocol_is_printed_and_the_end_of_input_ends_a_server_that_is_embedding(corpora, tmp_path):
    (tmp_path / "long.md").write_text("".join(f"Room {number} looks over the quay.\n\n" for number in range(15_000)))
    environment = {**os.environ, "RANKER_VECTOR_CACHE_MB": "0"}
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*COMMAND, tmp_path, "--model", "fast"], env=environment, text=True, **pipes) as server:

        def ask(method, **params):
            server.stdin.write(json.dumps({"jsonrpc": "2.0", "id": method, "method": method, "params": params}) + "\n")
            server.stdin.flush()
            return json.loads(server.stdout.readline())["result"]

        assert any("embedding: 0 of 15,000" in line for line in server.stderr)
        client = {"name": "test", "version": "1"}
        assert ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)["instructions"]
        server.stdin.write('{"jsonrpc": "2.0", "method": "notifications/initialized"}\n')
        assert "Busy: embedding: " in ask("tools/call", name="list")["content"][0]["text"]
        output, messages = server.communicate(timeout=60)
    assert (server.returncode, output) == (0, "") and "ready" not in messages and "Traceback" not in messages


async def test_over_http_the_key_is_needed(folder):
    command = [*COMMAND, folder, "--provider", "bm25", "--port", "0"]
    environment = {**os.environ, "RANKER_SERVER_KEY": "open-sesame"}
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = server.stderr.readline().split()[-1]
            for headers in ({}, {"Authorization": "Bearer guess"}):
                assert httpx.post(url, json={}, headers=headers, trust_env=False).status_code == 401
            http = httpx2.AsyncClient(headers={"Authorization": "Bearer open-sesame"}, trust_env=False, timeout=120)
            async with http, Client(streamable_http_client(url, http_client=http)) as client:
                assert "Dogs and cats" in await said(client, "search", question="dogs")
        finally:
            server.terminate()
        assert server.wait(60) == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "name the files and folders"),
        (["nowhere"], "does not exist"),
        ([".", "--index", "a"], "takes the place of paths"),
        ([".", "--noKey"], "add --port"),
        ([".", "--port", "0", "--host", "0.0.0.0"], "can be reached from other machines"),
    ],
)
def test_bad_settings_are_refused_before_serving(cli, arguments, message):
    done = cli("mcp", *arguments, env={"RANKER_SERVER_KEY": ""})
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1) and message in done.stderr


async def test_a_wrong_argument_gets_one_sentence_and_an_unknown_one_is_refused(folder):
    takes = "search takes question, wordings, source, top, every, budget"
    async with started(folder, "--provider", "bm25") as client:
        for tool, arguments, fault in [
            ("search", {"question": "dogs", "top": 0}, "top should be greater than or equal to 1, not 0"),
            ("search", {"query": "dogs"}, f"there is no argument 'query' ({takes})"),
            ("search", {"question": "dogs", "path": "other.md"}, f"there is no argument 'path' ({takes})"),
            ("search", {}, f"question is missing ({takes})"),
            ("check", {"claim": ["a"]}, "claim should be a valid string, not ['a']"),
            (
                "list",
                {"start": -1, "budget": 10},
                "start should be greater than or equal to 0, not -1; "
                "budget should be greater than or equal to 100, not 10",
            ),
        ]:
            assert await said(client, tool, error=True, **arguments) == f"Error executing tool {tool}: {fault}"
        assert "Dogs and cats" in await said(client, "search", question="dogs", wait_for_previous=True)
        assert "Dogs and cats" in await said(client, "search", question="dogs", wordings=["hounds"])
