"""`ranker locate`: the answering blocks, then their best sentences."""

from functools import partial

from ranker.cli import rank

EXAMPLES = """\
examples:
  ranker locate "What is the refund policy?" terms.md --provider local --top 1
  ranker locate "When is checkout?" handbook/ --provider local --format pretty
  cat terms.md | ranker locate "Who may open an account?"
"""

configure = rank.configure
run = partial(rank.run, view="locate")
