import json
from pathlib import Path

import pytest

CONFIG = """\
config:
  base: &base
    type: choice
    top: 0
  consent:
    <<: *base
    question: Did they agree?
    options: [yes=sure agreed, no=never, on, off, true, 007, 1.10, null]
    state: never
  desks:
    night:
      question: Which team?
      type: choice
      options: {billing: invoices, no: parcels}
      state: [an invoice, {note: a parcel}]
  triage:
    state: a 2
    questions:
      on: {type: choice, instructions: Which, options: [yes, no, 2]}
  search:
    question: pets
    top: 1
    max-block-chars: 30
    keepMachineData: yes
    text: "Pets stay free.\\n\\nPets eat at six."
"""


@pytest.fixture
def configured(command):
    Path("config.yaml").write_text(CONFIG)
    return command


def test_options_stay_as_typed(configured):
    lines = configured("ask", "--config", "consent").stdout.splitlines()
    assert [line.split("\t")[0] for line in lines] == ["no", "yes", "on", "off", "true", "007", "1.10", "null"]
    answers = json.loads(configured("run", "--config", "triage").stdout)["answers"]
    assert (list(answers["on"]["scores"]), answers["on"]["choice"]) == (["yes", "no", "2"], "2")


def test_a_nested_section_gives_several_states_and_flags_win(configured):
    assert configured("ask", "--config", "desks/night").stdout == "billing\nno\n"
    assert configured("ask", "--config", "desks/night", "--state", "parcels").stdout == "no\n"
    replaced = ("--options", "a=cats", "--options", "b=invoices parcels")
    assert configured("ask", "--config", "desks/night", *replaced).stdout == "b\nb\n"


def test_rank_takes_its_question_and_flags_from_a_section(configured):
    def texts(*arguments):
        return [
            block["text"] for block in json.loads(configured("rank", "--config", "search", *arguments).stdout)["blocks"]
        ]

    Path("rules.md").write_text("No pets upstairs.")
    assert len(texts()) == 1
    assert len(texts("--top", "0")) == 2
    assert texts("eat") == ["Pets eat at six."]
    assert texts("rules.md") == ["No pets upstairs."]


@pytest.mark.parametrize("name", ["config.yml", "config.json", "named.json"])
def test_each_kind_of_file_is_found(command, name):
    section = {"question": "Which?", "type": "choice", "options": ["a=cats", "b=dogs"]}
    Path(name).write_text(json.dumps({"config": {"pets": section}}))
    named = ("--configFile", name) if name.startswith("named") else ()
    assert command("ask", "--config", "pets", *named, stdin="dogs").stdout == "b\n"


def test_a_file_is_not_read_unless_asked_for(command):
    Path("config.yaml").write_text(": not yaml [")
    assert command("rank", "pets", stdin="Pets stay free.").returncode == 0


def test_a_key_of_another_command_is_passed_over_with_a_warning(command):
    Path("config.yaml").write_text("config: {s: {question: pets, state: hello}}")
    done = command("rank", "--config", "s", stdin="Pets stay free.")
    assert done.returncode == 0
    assert "state in config.yaml is for ranker ask" in done.stderr


LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (None, "this folder has no config.yaml"),
        ("", "no top-level `config`"),
        ("config: {other: {}}", "no section 's'; choose from other"),
        ("config: {s: {treshold: 1}}", "'treshold', which is not an option"),
        ("config: {s: {apiKey:sk-secret}}", "'apiKey', which is not an option"),
        ("config: {s: {top: many}}", "top in config.yaml must be a whole number"),
        ("config: {s: {estimate: maybe}}", "must be true or false"),
        ("config: {s: {model: [a]}}", "must be a single value"),
        ("config: {s: {options: {a: x, a: y}}}", "'a' is repeated"),
        ("config:\n  s:\n    apiKey: sk-secret: [", "not valid YAML at line 3"),
        ("config: !!python/object/apply:print [x]", "a tag is not supported"),
        ("config: &loop {s: *loop}", "holds itself"),
        (LAUGHS, "aliases expand"),
    ],
    ids=range(13),
)
def test_a_bad_file_gets_one_sentence_without_its_secrets(command, content, said):
    if content is not None:
        Path("config.yaml").write_text(content)
    done = command("ask", "Is it?", "--config", "s")
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert said in done.stderr
    assert "sk-secret" not in done.stderr


def test_options_are_typed_in_a_question_set_as_they_are_for_ask(command):
    options = "[billing=invoices, no: parcels, {name: 1}]"
    Path("config.yaml").write_text(
        "config:\n questions:\n  q: {type: choice, instructions: Who, options: " + options + "}"
    )
    answer = json.loads(command("run", "--configFile", "config.yaml", stdin="a parcel").stdout)["answers"]["q"]
    assert (list(answer["scores"]), answer["choice"]) == (["billing", "no", "1"], "no")


@pytest.mark.parametrize(
    ("setting", "said"),
    [
        ("wher: {source: a.md}", "'wher', which is not an option; did you mean where?"),
        ("optoins: {billing: invoices, model: cars}", "did you mean options?"),
        ("questoins: {team: {type: noul, instructions: Is it}}", "did you mean questions?"),
        ("filter: {source: a.md}", "'filter', which is not an option"),
    ],
)
def test_a_mistyped_key_that_holds_a_mapping_is_refused(command, setting, said):
    Path("config.yaml").write_text("config: {s: {question: pets, " + setting + "}}")
    done = command("rank", "--config", "s", stdin="Pets stay free.")
    assert done.returncode == 2 and said in done.stderr


@pytest.mark.parametrize(
    ("nested", "said"),
    [
        ("night: {top: 1}, desks: {day: {type: choice}}, later: {}", ""),
        (
            "wher: {language: de}",
            "ranker: wher in config.yaml is taken for a section, and is not used; did you mean where?",
        ),
    ],
)
def test_a_section_may_hold_others(command, nested, said):
    Path("config.yaml").write_text("config: {s: {question: pets, " + nested + "}}")
    done = command("rank", "--config", "s", stdin="Pets stay free.")
    assert (done.returncode, done.stderr.strip()) == (0, said)


@pytest.mark.parametrize("question", ["", '""', '" "', "#1 rule?"])
@pytest.mark.parametrize("arguments", [("rank", "a.md"), ("rank",), ("ask", "--state", "x")])
def test_an_empty_question_is_traced_to_the_file(command, question, arguments):
    Path("a.md").write_text("Pets stay free.")
    Path("config.yaml").write_text(f"config:\n  s:\n    question: {question}\n")
    done = command(*arguments, "--config", "s")
    assert done.returncode == 2 and "the question in config.yaml is empty" in done.stderr
    assert command("rank", "pets", "a.md", "--config", "s").returncode == 0
