import json
import shlex

from tests.test_docs import examples


def test_the_examples_run(command, corpora, tmp_path):
    (tmp_path / "corpora").symlink_to(corpora)
    [commands], [code] = (examples("docs/index.md", kind, "The stored index") for kind in ("sh", "python"))
    added, ranking, info, removed = (
        json.loads(command(*shlex.split(line)[1:]).stdout) for line in commands.splitlines()
    )
    assert added["added"] == info["files"] == len(list(corpora.glob("*.md")))
    assert {hit["source"] for hit in ranking["blocks"]} == {"corpora/hotel.md"}
    assert ranking["blocks"][0]["text"].startswith("Dogs and cats stay free")
    assert removed == {"removed": 1}
    exec(code, names := {})
    assert {hit.id for hit in names["ranking"].blocks} == {hit["id"] for hit in ranking["blocks"]}
