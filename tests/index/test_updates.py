import json
import os
import pickle
import resource
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from ranker.base.errors import InputError, StorageError
from ranker.retrieval.index import Index
from tests.index.looking import SAMPLE, changes, matches, sources, texts, write_corpus


def test_only_what_changed_is_read_again(index):
    before = index.info()
    os.utime("docs/a.md")
    assert index.add(Path("docs").absolute()) == changes(unchanged=3)
    assert index.info() == before

    times = os.stat("docs/a.md")
    Path("docs/a.md").write_text("Apples are big.")
    os.utime("docs/a.md", ns=(times.st_atime_ns, times.st_mtime_ns))
    Path("docs/b.md").rename("docs/c.md")
    assert index.add("docs") == changes(added=1, updated=1, unchanged=1, removed=1)
    assert texts(index) == ["Apples are big.", "Bananas are long."]
    assert index.info()["fingerprint"] != before["fingerprint"]


def test_files_elsewhere_stay_and_excluded_ones_go(index):
    Path("docs2").mkdir()
    Path("docs2/c.txt").write_text("Cherries.")
    assert index.add("docs2") == changes(added=1)
    assert index.add("docs", include="a.md") == changes(unchanged=1)
    assert index.add("docs", exclude="b.md") == changes(unchanged=2, removed=1)
    shutil.rmtree("docs2")
    assert index.add("docs2") == changes(removed=1)
    assert texts(index) == ["Apples are red."]


def test_an_index_can_move_with_its_files_or_without(index):
    Path("moved").mkdir()
    shutil.copytree("docs", "moved/docs")
    shutil.copytree("index", "moved/index")
    assert Index("moved/index").add("moved/docs") == changes(unchanged=3)
    shutil.rmtree("moved/docs")
    Index("moved/index").add("docs")
    assert texts(Index("moved/index")) == texts(index)


def test_a_link_that_is_gone_or_leads_elsewhere_takes_its_files_along(index):
    for name in ("v1", "v2"):
        Path(name).mkdir()
        Path(name, "c.md").write_text(f"Cherries {name}.")
    Path("docs/current").symlink_to("../v1")
    assert index.add("docs/current") == changes(added=1)
    assert (index.add("docs"), index.add()) == (changes(unchanged=3), changes(unchanged=4))
    Path("docs/current").unlink()
    Path("docs/current").symlink_to("../v2")
    assert index.add("docs/current") == changes(added=1, removed=1)
    Path("docs/current").rename("docs/latest")
    assert index.add("docs/latest") == changes(updated=1)
    assert sources(index, "cherries") == ["docs/latest/c.md"]
    Path("docs/latest").unlink()
    assert index.add(Path("docs").absolute()) == changes(unchanged=3, removed=1)


def test_files_of_one_name_from_two_working_folders_are_two_sources(index, monkeypatch):
    shutil.copytree("docs", "other/docs")
    monkeypatch.chdir("other")
    assert (index.add("docs"), index.add("docs")) == (changes(added=3), changes(unchanged=3))
    assert sources(index, "apples") == [str(Path("docs/a.md").absolute()), "docs/a.md"]


def test_a_beir_folder_gives_its_corpus_without_its_queries_and_judgements(index):
    Path("beir/qrels").mkdir(parents=True)
    Path("beir/corpus.jsonl").write_text('{"_id": "d1", "text": "Tides turn."}')
    Path("beir/queries.jsonl").write_text('{"_id": "q1", "text": "Do tides turn?"}')
    Path("beir/qrels/test.tsv").write_text("query-id\tcorpus-id\tscore\nq1\td1\t1\n")
    assert (index.add("beir"), sources(index, "tides")) == (changes(added=1), ["d1"])
    assert index.add("beir/queries.jsonl") == changes(added=1)


def test_an_index_inside_its_folder_does_not_index_itself(index):
    Index("docs/index").add("docs")
    assert Index("docs/index").add("docs") == changes(unchanged=3)


def test_files_are_removed_by_path_folder_or_glob(index):
    with pytest.raises(InputError, match=r"holds no file at docs/z\.md"):
        index.remove(["docs/a.md", "docs/z.md"])
    assert index.remove("docs/a.md") == index.remove("*/b.*") == index.remove("docs") == {"removed": 1}
    assert texts(index) == []
    assert index.info().items() >= {"files": 0, "documents": 0, "blocks": 0}.items()


def test_a_corpus_gives_a_document_for_each_record(index):
    Path("corpus.jsonl").write_text('{"_id": "d1", "title": "Tides", "text": "They turn.", "metadata": {"year": 1}}\n')
    index.add("corpus.jsonl")
    (match,) = matches(index, "tide", year="1")
    assert (match.block.source, match.block.heading, match.block.text) == ("d1", "Tides", "They turn.")


def test_a_bad_named_file_undoes_the_whole_update_and_one_in_a_folder_only_itself(index, caplog):
    Path("docs/a.md").write_text("Apples are big.")
    Path("docs/c.jsonl").write_text('{"text": "Half a corpus."}\n{"text": ')
    with pytest.raises(InputError, match="line 2"):
        index.add(["docs/a.md", "docs/c.jsonl"])
    assert texts(index) == ["Apples are red.", "Bananas are long."]
    assert index.add("docs") == changes(updated=1, unchanged=2)
    assert texts(index) == ["Apples are big.", "Bananas are long."]
    assert "c.jsonl, line 2" in caplog.text


def test_settings_are_inherited_and_others_refused(index):
    german = Index("german")
    german.add("docs/a.md", language="de", max_block_chars=7)
    german.add("docs/b.md")
    assert "Bananas" in texts(german)
    with pytest.raises(InputError, match="--language de, not en"):
        german.add("docs", language="en")
    with pytest.raises(InputError, match="colour is not an option"):
        german.add("docs", colour="red")


def test_a_newer_format_is_refused(index):
    settings = Path("index/noulrank.json")
    settings.write_text(json.dumps(json.loads(settings.read_text()) | {"version": 4}))
    for attempt in (Index("index").info, lambda: index.add("docs")):
        with pytest.raises(InputError, match="newer format"):
            attempt()


def test_a_failed_first_add_leaves_nothing_and_other_folders_are_not_taken_over(index):
    with pytest.raises(InputError, match="does not exist"):
        Index("new").add("nowhere")
    assert not Path("new").exists()
    with pytest.raises(InputError, match="is not an index"):
        Index("docs").add("index")
    with pytest.raises(InputError, match="there is no index"):
        Index("docs").info()
    assert len(os.listdir("docs")) == 3


def test_an_index_can_be_read_without_permission_to_write(index):
    expected, user = texts(index), os.geteuid()
    with tempfile.TemporaryDirectory() as shared:
        shutil.copytree("index", shared, dirs_exist_ok=True)
        for path in Path(shared).rglob("*"):
            path.chmod(path.stat().st_mode & ~0o222)
        # Permissions do not bind root, who reads as nobody instead.
        os.seteuid(user or 65534)
        try:
            assert texts(Index(shared)) == expected
        finally:
            os.seteuid(user)


@pytest.mark.parametrize("pattern", ["meta.json", "*.store", "*.idx"])
def test_a_damaged_index_is_a_storage_error(index, pattern):
    # A copy, since a thread of tantivy's may still have the original mapped, and cutting that short is a bus error.
    shutil.copytree("index", "copy")
    for file in Path("copy/noulrank-blocks").glob(pattern):
        file.write_bytes(file.read_bytes()[:20])
    with pytest.raises(StorageError, match="build it again"):
        texts(Index("copy"))


def test_during_an_update_readers_see_the_old_state_and_a_second_writer_is_refused(index, cli):
    seen = []

    def meanwhile(blocks):
        seen.append((texts(Index("index")), cli("index", "remove", "index", "docs")))

    Path("docs/a.md").write_text("Apples are big.")
    reader = pickle.loads(pickle.dumps(index))
    assert "Apples are red." in texts(reader)
    index.add("docs", progress=meanwhile)
    ((during, second),) = seen
    assert during == ["Apples are red.", "Bananas are long."]
    assert second.returncode == 3
    assert "another writer" in second.stderr
    assert "Apples are big." in texts(reader)


@pytest.mark.parametrize("moment", ["*.store", "*.term", "*.del"])
def test_a_killed_update_leaves_a_complete_state_and_can_be_run_again(index, moment):
    write_corpus("docs/corpus.jsonl", 2000)
    Path("docs/a.md").write_text("Apples are big.")
    files = Path("index/noulrank-blocks")
    known, before = set(files.glob(moment)), texts(index)
    with subprocess.Popen(
        [sys.executable, "-m", "ranker", "index", "add", "index", "docs"], stdout=subprocess.PIPE
    ) as writer:
        while writer.poll() is None and set(files.glob(moment)) <= known:
            pass
        writer.send_signal(signal.SIGKILL)
    killed = texts(index)
    index.add("docs")
    assert killed in (before, texts(index))
    assert len(texts(index)) == 2002


def test_files_that_were_written_but_never_committed_do_not_block_the_next_update(index):
    shutil.copytree("index", "killed")
    index.remove("docs/a.md")
    for file in Path("index/noulrank-blocks").glob("*.del"):
        shutil.copy(file, "killed/noulrank-blocks")
    assert Index("killed").remove("docs/a.md") == {"removed": 1}
    assert texts(Index("killed")) == ["Bananas are long."]


@pytest.mark.parametrize("room", [0, 30_000])
def test_a_full_disk_is_a_clear_error_and_damages_nothing(index, room):
    write_corpus("docs/corpus.jsonl", 3000)
    Path("docs/b.md").unlink()
    before = index.info()
    done = subprocess.run(
        [sys.executable, "-B", "-m", "ranker", "index", "add", "index", "docs"],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )
    assert (done.returncode, done.stderr.count("\n")) == (3, 1), done.stderr
    assert "the disk is full" in done.stderr
    assert index.info() | {"bytes": 0} == before | {"bytes": 0}
    assert index.add("docs") == changes(added=1, unchanged=2, removed=1)


def test_the_command_adds_describes_and_ranks(index, command):
    assert json.loads(command("index", "add", "other", "docs", "--split", "line").stdout) == changes(added=3)
    info = json.loads(command("index", "info", "other").stdout)
    assert (info["files"], info["blocks"], info["settings"]["split"]) == (3, 2, "line")
    (hit,) = json.loads(command("rank", "banana", "--index", "other").stdout)["blocks"]
    assert (hit["source"], hit["text"]) == ("docs/b.md", "Bananas are long.")
    assert json.loads(command("index", "add", "other").stdout) == changes(unchanged=3)
    assert command("index", "add", "nowhere").returncode == 2


def test_an_index_in_the_first_format_still_opens_and_takes_updates(index):
    shutil.copytree(SAMPLE, "sample")
    sample = Index("sample")
    match = matches(sample, "refundable crèche maxGuestCount 押金", year=2031)[0]
    assert (match.block.source, match.block.heading, match.block.start) == ("inn.md", "Inn", 27)
    for word in ("refundable", "creche", "guests", "押金"):
        assert matches(sample, word)[0].block == match.block
    assert sample.add("docs") == changes(added=3)
