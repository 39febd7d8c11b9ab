from ranker.pipeline.ranker import Ranker


def decide_each(states, questions, **options):
    return Ranker.of(options).answerer().answer_each(states, questions)
