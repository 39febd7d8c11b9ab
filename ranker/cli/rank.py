"""`ranker rank`: one question, one ranking of blocks."""

from functools import partial

from ranker.cli import ranking_command

EXAMPLES = """\
examples:
  ranker rank "What is the refund policy?" terms.md
  ranker rank "Can I bring a dog?" handbook/ --provider local --format pretty
  ranker rank "Can I bring a dog?" terms.md --provider local --minAnswered 0.5 && echo "it says"
  ranker rank "How do I log in?" docs/ --budget 800 --neighbours 1 --format context
  echo '["Pets stay free.", "Breakfast is at seven."]' | ranker rank "pets" --top 1
"""

configure = ranking_command.configure
run = partial(ranking_command.run, locating=False)
