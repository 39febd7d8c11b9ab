from ranker.pipeline.ranker import FrontEndRanker


def decide_each(states, questions, **options):
    return FrontEndRanker.of(options).answerer().answer_each(states, questions)
