import contextlib
import csv
import io
import json
import signal
import threading
from pathlib import Path
from unittest.mock import Mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ranker
from ranker.sources.options import ReadOptions
from ranker.sources.tables import whole_rows
from tests.batch.jobs import contents, rows
from tests.remote.conftest import no_real_service, server  # noqa: F401
from tests.remote.scripted import Response, honest

TEAM = {"type": "choice", "instructions": "Which team?", "options": {"billing": "invoice", "shipping": "parcel"}}
QUESTIONS = {
    "team": TEAM,
    "late": {"type": "noul", "instructions": "Is it late?"},
    "mood": {"type": "score", "instructions": "How upset?", "levels": ["calm", "angry"]},
}
ASK = "ask", "Which team?", "--type", "choice", "--options", "billing=invoice", "--options", "shipping=parcel"
RUN = "run", "--questions", json.dumps({"team": TEAM})
CLEAN = 'Id,Body\n1,"My invoice, café"\n2,"A parcel\n\nis lost"\n'


def table(text):
    return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"), newline="")))


def write_states(count):
    Path("t.csv").write_text("text\n" + "".join(f"state {number}.\n" for number in range(count)))


@pytest.fixture
def jev(server):  # noqa: F811
    return "--provider", "jev", "--baseUrl", server.url, "--retries", 0


def test_each_row_gets_the_answer_of_a_separate_command(command):
    Path("t.csv").write_text(CLEAN)
    local = "--provider", "local", "--model", "fast"
    answered = table(command(*ASK, *local, "--rows", "t.csv", "--column", "body").stdout)
    assert list(answered[0]) == ["Id", "Body", "answer", "probability", "fit", "error"]
    assert [(row["Id"], row["answer"]) for row in answered] == [("1", "billing"), ("2", "shipping")]
    for row in answered:
        alone = json.loads(command(*RUN, *local, "--state", row["Body"]).stdout)["answers"]["team"]
        assert (float(row["probability"]), float(row["fit"])) == (alone["scores"][row["answer"]], alone["fit"])


@pytest.mark.parametrize(
    "saved",
    [
        'Tickets;\r\n;\r\nId;Body\r\n1;My invoice, café\r\n;\r\n2;"A parcel\n\nis lost"\r\n'.encode("utf-8-sig"),
        'Id\tBody\n1\tMy invoice, café\n2\t"A parcel\n\nis lost"\n'.encode("utf-16"),
        ("sep=,\n" + CLEAN.replace("\n1", ",,\n1") + "\n\n").encode(),
    ],
)
def test_a_file_as_spreadsheets_save_it_gives_the_clean_result(command, saved):
    Path("t.csv").write_bytes(saved)
    clean = command(*ASK, "--rows", "-", "--column", "BODY", stdin=CLEAN)
    assert len(table(clean.stdout)) == 2
    assert command(*ASK, "--rows", "t.csv", "--column", "BODY").stdout == clean.stdout


def test_a_bad_row_is_reported_in_its_place_and_the_rest_go_on(command):
    Path("t.csv").write_text('id,text\n1,invoice\n2,\n3,a parcel, lost\n4,"open\n5,parcel\n6,"an\ninvoice"\n')
    done = command(*ASK, "--rows", "t.csv")
    answered = table(done.stdout)
    assert [row["answer"] for row in answered] == ["billing", "", "", "", "shipping", "billing"]
    assert [row["text"] for row in answered[2:4]] == ["a parcel,lost", '"open']
    for row, fault in zip(
        answered[1:], ("line 3: the state is empty", "line 4 has 3 cells", "line 5: a q"), strict=False
    ):
        assert fault in row["error"] and fault in done.stderr
    assert (done.returncode, "3 of 6 rows have no answer" in done.stderr) == (2, True)


def test_json_lines_keep_their_fields_and_gain_whole_answers(command, jev):
    given = [{"Text": {"note": "late"}, "team": "mine", "n": 1}, "just text", [1], {"other": 1}]
    Path("t.jsonl").write_text("".join(json.dumps(row) + "\n" for row in given) + "{bad\n")
    done = command("run", "--questions", json.dumps(QUESTIONS), "--rows", "t.jsonl", *jev)
    first, second, *bad = map(json.loads, done.stdout.splitlines())
    alone = ranker.decide({"note": "late"}, QUESTIONS, provider="jev", base_url=jev[3])
    assert first == given[0] | {
        "ranker team": alone.choice("team").choice,
        "team probability": max(alone.choice("team").scores.values()),
        "late": alone.noul("late").noul,
        "mood": alone.score("mood").score,
        "mood confidence": alone.score("mood").confidence,
        "answers": alone.to_dict()["answers"],
    }
    assert (second["state"], "late" in second) == ("just text", True)
    assert [list(row) for row in bad] == [["error"], ["other", "error"], ["error"]]


def test_text_never_becomes_a_formula_and_a_second_run_adds_no_guard(command):
    Path("t.csv").write_text("text,amount,answer\n=invoice(),-5.50,@x\n")
    command(*ASK, "--rows", "t.csv", "--output", "once.csv")
    [row] = table(command(*ASK, "--rows", "once.csv").stdout)
    assert [row[name] for name in ("text", "amount", "answer", "ranker answer")] == [
        "'=invoice()",
        "-5.50",
        "'@x",
        "billing",
    ]


def test_rows_stay_in_order_when_replies_do_not(command, server, jev):  # noqa: F811
    write_states(40)
    server.answer = lambda request: Response(honest(request), stall=0.05 * ("0." in request.body["state"]))
    done = command("ask", "Late?", "--rows", "t.csv", *jev, "--threshold", 0.9)
    assert [row["text"] for row in table(done.stdout)] == [f"state {number}." for number in range(40)]
    assert (done.returncode, server.most_busy > 1) == (1, True)


def test_a_refused_row_is_its_own_fault_only_if_the_provider_answers_others(command, server, jev):  # noqa: F811
    write_states(3)
    server.answer = lambda request: {"answers": {}} if request.body["state"] == "state 1." else honest(request)
    done = command("ask", "Late?", "--rows", "t.csv", *jev)
    assert (done.returncode, [bool(row["error"]) for row in table(done.stdout)]) == (2, [False, True, False])
    server.answer = {"answers": {}}
    done = command("ask", "Late?", "--rows", "t.csv", *jev)
    assert (done.returncode, done.stdout) == (3, "")


def test_an_outage_keeps_the_answers_so_far(command, server, jev):  # noqa: F811
    write_states(4)
    server.script, server.answer = [honest, honest], Response(status=503)
    asking = "ask", "Late?", "--rows", "t.csv", "--output", "out.csv", "--concurrency", 1, *jev
    for _ in range(2):
        assert command(*asking).returncode == 3
        assert [bool(row["answer"]) for row in table(Path("out.csv").read_text())] == [True, True, False, False]


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_a_stopped_run_spares_a_finished_output_and_resumes(command, server, jev, stop, request):  # noqa: F811
    # A shell starts a background job with Ctrl-C ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))

    def stopping(request):
        signal.pthread_kill(threading.main_thread().ident, stop)
        return honest(request)

    write_states(4)
    asking = "run", "--questions", json.dumps(QUESTIONS), "--rows", "t.csv", "--concurrency", 1, *jev, "--output"
    command(*asking, "out.jsonl")
    whole, server.script = Path("out.jsonl").read_bytes(), [honest, honest, stopping]
    with contextlib.suppress(SystemExit):
        assert command(*asking, "out.jsonl").returncode == 130
    assert Path("out.jsonl").read_bytes() == whole
    Path("out.jsonl").unlink()
    server.received = []
    assert command(*asking, "out.jsonl").returncode == 0
    assert [request.body["state"] for request in server.received] == ["state 2.", "state 3."]
    assert Path("out.jsonl").read_bytes() == whole and not list(Path().glob(".*"))


def test_an_output_that_is_held_open_costs_no_answer(command, server, jev, monkeypatch):  # noqa: F811
    write_states(3)
    asking = "ask", "Late?", "--rows", "t.csv", "--output", "out.csv", "--threshold", 0.99, *jev
    with monkeypatch.context() as windows:
        windows.setattr(Path, "replace", Mock(side_effect=PermissionError(13, "Access is denied")))
        done = command(*asking)
    assert done.returncode == 3 and "close the file" in done.stderr
    assert (command(*asking).returncode, len(server.received)) == (1, 3)
    assert [bool(row["answer"]) for row in table(Path("out.csv").read_text())] == [True] * 3
    server.script, server.answer = [honest], Response(status=503)
    command(*asking, "--concurrency", 1)
    server.answer, server.received = honest, []
    assert (command(*asking, "--restart").returncode, len(server.received)) == (1, 3)


def test_a_row_that_matches_no_option_gets_no_answer(command):
    Path("t.csv").write_text("text\nA parcel\nHello there\n")
    done = command(*RUN, "--rows", "t.csv")
    first, second = table(done.stdout)
    assert (done.returncode, first["team"], second["team"], second["team score"]) == (2, "shipping", "", "")
    assert "line 3: no option of 'team' shares a word" in second["error"]
    assert json.loads(command("batch", "decide", "t.csv", *RUN[1:], "--output", "out").stdout)["errors"] == 1
    assert table(Path("out/batch-table.csv").read_text()) == [first, second]


def test_an_estimate_and_a_refused_budget_send_nothing(command, server, jev):  # noqa: F811
    write_states(5)
    job = "batch", "decide", "t.csv", "--questions", json.dumps(QUESTIONS), "--output", "out", *jev
    for asking in (("ask", "Late?", "--rows", "t.csv", *jev), job):
        assert json.loads(command(*asking, "--estimate").stdout)["requests"] == 5
        assert "--maxInputTokens" in command(*asking, "--maxInputTokens", 900).stderr
    assert not server.received


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--rows", "t.csv"], "no column called state or text or input, only 'Id', 'Body'"),
        (["--rows", "t.csv", "--column", "bod"], "no column 'bod', only 'Id', 'Body'"),
        (["--rows", "t.jsonl", "--column", "bod"], "no column 'bod', only 'body'"),
        (["--rows", "twice.csv"], "could both be meant"),
        (["--rows", "empty.csv"], "holds no rows"),
        (["--rows", "old.xls"], "save it as .xlsx or CSV"),
        (["--rows", "no.csv"], "no.csv"),
        (["--rows", "."], "is a folder"),
        (["--rows", "t.csv", "--state", "x"], "takes the place of --state"),
        (["--rows", "t.csv", "--top", "2"], "--top does not apply"),
        (["--rows", "t.csv", "--output", "t.csv"], "would overwrite"),
        (["--rows", "t.csv", "--output", "t.pdf"], "names no format"),
        (["--state", "x", "--column", "body"], "--column is for --rows"),
    ],
)
def test_mistakes_get_one_sentence_and_no_rows(command, flags, message):
    files = {"t.csv": CLEAN, "t.jsonl": '{"body": "x"}', "twice.csv": "Text,TEXT\na,b", "empty.csv": "text\n"}
    for name, text in files.items():
        Path(name).write_text(text)
    Path("old.xls").write_bytes(b"\xd0\xcf\x11\xe0")
    done = command(*ASK, *flags)
    assert (done.returncode, done.stdout, message in done.stderr) == (2, "", True), done.stderr


def test_a_table_given_as_a_state_points_to_rows(command):
    assert "pass it to --rows" in command(*ASK, "--state", "t.csv").stderr
    assert "pass --rows -" in command(*ASK, stdin="id,text\n1,invoice\n2,parcel\n").stderr


@settings(max_examples=60)
@given(st.lists(st.tuples(*[st.text('ab,;" \n', max_size=8).map("x{}x".format)] * 2), max_size=6), st.data())
def test_a_stray_quotation_mark_costs_no_other_row(cells, data):
    at = data.draw(st.integers(0, len(cells)))
    text = io.StringIO("id,text\n")
    text.seek(0, io.SEEK_END)
    for number, row in enumerate([*cells, None]):
        text.write('0,"stray\n' * (number == at))
        csv.writer(text, lineterminator="\n").writerows([row] if row else [])
    lines = [(number, line) for number, line in enumerate(text.getvalue().split("\n"), 1) if line]
    read = list(whole_rows(lines, "t.csv", None, ReadOptions()))
    assert [tuple(text for _, text in row.values()) for _, row, fault in read if not fault] == cells
    assert [number for number, (_, _, fault) in enumerate(read) if fault] == [at]


def test_a_job_gives_the_rows_of_one_process_and_resumes(command):
    Path("t.csv").write_text("id,body\n" + "".join(f"{n},{('invoice', 'parcel', '')[n % 3]}\n" for n in range(7)))
    job = "batch", "decide", "t.csv", *RUN[1:], "--column", "body", "--shardSize", 2, "--workers", 1, "--output", "out"
    done, output = command(*job), Path("out")
    assert (done.returncode, json.loads(done.stdout)["errors"]) == (2, 2)
    assert [error["line"] for error in rows(output, "errors")] == [4, 7]
    for suffix in ("csv", "jsonl"):
        command(*RUN, "--rows", "t.csv", "--column", "body", "--output", f"alone.{suffix}")
    assert (output / "batch-table.csv").read_bytes() == Path("alone.csv").read_bytes()
    assert rows(output) == list(map(json.loads, Path("alone.jsonl").read_bytes().splitlines()))
    whole = contents(output)
    (output / "results-00000002.jsonl").unlink()
    assert (json.loads(command(*job).stdout)["resumed"], contents(output)) == (3, whole)
    for change, message in [
        (("--questions", json.dumps({"desk": TEAM})), "the questions changed"),
        (("--column", "id"), '--column was "body"'),
        (("--top", 2), "--top does not apply to batch decide"),
        (("--questions", json.dumps(QUESTIONS)), "bm25 cannot answer"),
    ]:
        assert message in command(*job, *change).stderr
