import json

import pytest

from ranker.decisions.questions import Noul, Score
from ranker.pipeline.calls import decide

ASK = ("ask", "Which team?", "--type", "choice", "--options", "billing=invoices, a=b", "--options", "shipping=parcels")
TEAM = {
    "type": "choice",
    "instructions": "Which?",
    "options": {"billing": "invoices", "shipping": "parcels", "x": None},
}
RUN = ("run", "--questions", json.dumps({"team": TEAM}))


@pytest.fixture
def replay(tmp_path):
    path = tmp_path / "recorded.jsonl"
    for state, noul in (("high", 0.7), ("low", 0.00001)):
        decide(state, {"q": Noul("Late?")}, provider=lambda *_, noul=noul: {"q": noul}, record=path)
    levels = Score("How late?", ["a\tbit", "very", "lost"])
    decide("high", {"q": levels}, provider=lambda *_: {"q": [0.1, 0.7, 0.2]}, record=path)
    return "--provider", "static", "--recording", path


def test_ask_prints_the_bare_answer_for_piped_text(cli):
    done = cli(*ASK, stdin="Where is\nmy parcel?\n")
    assert (done.returncode, done.stdout, done.stderr) == (0, "shipping\n", "")


def test_several_states_print_a_line_each_and_no_match_warns(command):
    done = command(*ASK, "--state", "a parcel", "--state", "hello", "--state", "an invoice")
    assert (done.returncode, done.stdout) == (0, "shipping\nbilling\nbilling\n")
    assert done.stderr.count("matched") == 1


def test_top_prints_labels_and_scores_under_sample_headers(command):
    lines = command(*ASK, "--state", "a parcel", "--state", "an invoice", "--top", 1).stdout.splitlines()
    assert [line.split("\t")[0] for line in lines] == ["sample 1:", "shipping", "sample 2:", "billing"]
    first, second = command(*ASK, "--state", "a parcel", "--top", 0).stdout.splitlines()
    assert float(first.removeprefix("shipping\t")) > 0
    assert second == "billing\t0"


@pytest.mark.parametrize(
    ("states", "threshold", "status", "printed"),
    [(["high"], 0.7, 0, "0.7\n"), (["high"], 0.71, 1, "0.7\n"), (["high", "low"], 0.5, 1, "0.7\n0.00001\n")],
)
def test_a_threshold_passes_only_if_every_noul_reaches_it(command, replay, states, threshold, status, printed):
    done = command("ask", "Late?", *replay, "--threshold", threshold, *(f"--state={state}" for state in states))
    assert (done.returncode, done.stdout) == (status, printed)


def test_a_failure_never_looks_like_a_no(command, replay):
    done = command("ask", "Late?", *replay, "--threshold", 0.5, "--state", "high", "--state", "unrecorded")
    assert (done.returncode, done.stdout) == (3, "")


def test_a_score_prints_its_number_or_its_levels(command, replay):
    asked = ("ask", "How late?", "--type", "score", "--levels", "a\tbit", "--levels", "very", "--levels", "lost")
    assert command(*asked, *replay, stdin="high\n").stdout == "1.1\n"
    assert command(*asked, *replay, "--top", 3, stdin="high").stdout == "very\t0.7\nlost\t0.2\na\\tbit\t0.1\n"


def test_an_option_name_cannot_drive_the_terminal(command):
    done = command("ask", "Which?", "--type", "choice", "--options", "a\x1b[2J\nb=cat", "--options", "c", stdin="cat")
    assert done.stdout == "a\\x1b[2J\\nb\n"


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (("ask", "Is it late?"), "pass --provider local (or jev, openai, lm), or --type choice with --options"),
        (("ask",), "there is no question"),
        (("ask", "Which?", "--options", "a", "--options", "b"), "pass --type choice"),
        ((*ASK, "--levels", "a"), "pass --type score"),
        ((*ASK, "--options", "billing"), "'billing' is repeated"),
        ((*ASK, "--options", "=nameless"), "name is empty"),
        ((*ASK, "--threshold", "0.5"), "--threshold applies to a noul"),
        ((*ASK, "--top", "-1"), "--top must be at least 0"),
        ((*ASK, "--estimate"), "--estimate counts what a service is sent"),
        (ASK, "the state is empty"),
        (("run",), "there are no questions"),
        (("run", "--questions", "{"), "in --questions, the JSON is cut short"),
        (("run", "--questions", "absent.json"), "neither a JSON object nor a file"),
        (("run", "--questions", RUN[2].replace('"x"', '"billing"')), "'billing' is repeated"),
    ],
)
def test_bad_usage_gets_one_sentence_and_status_2(command, arguments, said):
    done = command(*arguments)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert said in done.stderr


def test_run_prints_exactly_the_librarys_response(command, tmp_path):
    (tmp_path / "questions.json").write_text(RUN[2])
    expected = decide("a parcel", {"team": TEAM}).to_dict()
    assert json.loads(command(*RUN, stdin="a parcel").stdout) == expected
    assert json.loads(command("run", "--questions", "questions.json", "--state", "a parcel").stdout) == expected


def test_run_numbers_several_results_and_limits_their_scores(command):
    response = json.loads(command(*RUN, "--state", "a parcel", "--state", "an invoice", "--top", 2).stdout)
    assert [(result["index"], list(result["answers"]["team"]["scores"])) for result in response["results"]] == [
        (1, ["shipping", "billing"]),
        (2, ["billing", "shipping"]),
    ]
    assert (response["provider"], response["scale"]) == ("bm25", "relative")


def test_ask_names_its_question_by_its_words(command):
    assert "no option of question 'Which team?'" in command(*ASK, "--state", "hello").stderr


def test_decide_takes_its_request_from_a_pipe_a_file_or_the_flag(command, tmp_path):
    request = json.dumps({"state": "a parcel", "questions": {"team": TEAM}})
    (tmp_path / "request.json").write_text(request, encoding="utf-16")
    for given in ("-", "request.json", request):
        done = command("decide", "--request", given, "--provider", "bm25", stdin=request)
        assert json.loads(done.stdout) == decide("a parcel", {"team": TEAM}).to_dict()
