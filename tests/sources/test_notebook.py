import json

import pytest

import ranker
from ranker.base.errors import InputError
from tests.sources.files import blocks, said


def notebook(*cells):
    return json.dumps({"cells": cells, "nbformat": 4}, indent=1)


def prose(*lines):
    return {"cell_type": "markdown", "source": lines}


def code(source, *outputs):
    return {"cell_type": "code", "source": source, "outputs": outputs}


RAIN = notebook(
    prose("# Rain\n", "Fill the **gaps**:"), code("# fill\nfill()", {"text": ["3 filled\n"]}), prose("Dry.")
)


@pytest.mark.parametrize("name", ["a.ipynb", None])
def test_cells_are_read_under_their_headings_with_their_numbers(name):
    assert said(RAIN, name, "kind", "heading", "place") == [
        ("Fill the gaps:", "paragraph", "Rain", "cell 1"),
        ("# fill\nfill()", "code", "Rain", "cell 2"),
        ("3 filled", "code", "Rain", "cell 2, output"),
        ("Dry.", "paragraph", "Rain", "cell 3"),
    ]


def test_a_place_follows_a_block_into_sections_sentences_and_an_index(tmp_path):
    assert [one.place for one in blocks(RAIN, "a.ipynb", split="heading")] == ["cells 1-3"]
    assert blocks(RAIN, "a.ipynb", granularity="sentence")[-1].place == "cell 3"
    (tmp_path / "a.ipynb").write_text(RAIN)
    index = ranker.Index(tmp_path / "index")
    index.add(tmp_path / "a.ipynb")
    assert ranker.rank("dry", index).to_dict()["blocks"][0]["place"] == "cell 3"


def test_a_fence_that_is_left_open_ends_with_its_cell():
    assert said(notebook(prose("```\nopen"), prose("Dry.")), "a.ipynb", "kind")[-1] == ("Dry.", "paragraph")


def test_outputs_are_read_as_they_are_seen():
    outputs = (
        {"text": "10%\r50%\r\x1b[1m100%\x1b[0m\n"},
        {"data": {"image/png": "iVBORw0KGgo", "text/plain": ["<Figure size 640x480>"]}},
        {"data": {"text/html": "<p>A <b>table</b></p>", "text/plain": "<IPython.core.display.HTML object>"}},
        {"ename": "KeyError", "evalue": "'rain'", "traceback": ["long"]},
    )
    assert said(notebook(code("", *outputs)), "a.ipynb") == ["100%", "A table", "KeyError: 'rain'"]


def test_the_third_version_of_the_format_is_read_too():
    cells = [{"cell_type": "heading", "level": 2, "source": ["Rain"]}, {"cell_type": "code", "input": ["fill()"]}]
    assert said(json.dumps({"worksheets": [{"cells": cells}]}), "a.ipynb", "heading") == [("fill()", "Rain")]


@pytest.mark.parametrize(
    "content", [RAIN[:60], "[]", '{"cells": [7]}', '{"cells": [{"cell_type": "code", "source": 7}]}']
)
def test_a_damaged_notebook_says_so(content):
    with pytest.raises(InputError, match=r"^a\.ipynb is (a )?damaged"):
        blocks(content, "a.ipynb")
