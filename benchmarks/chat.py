"""Compare `chat`, on a server that holds the same weights, with `lm`.

python -m benchmarks.chat DATA http://127.0.0.1:8080 [--model HuggingFaceTB/SmolLM2-135M-Instruct] [--rows 50]

DATA is as for benchmarks.decisions. `.ci/llama` makes a server and the default model's GGUF file.
"""

import argparse
from pathlib import Path

import numpy as np

import ranker
from benchmarks.decisions import SEED, read_set, report
from ranker.evaluation.rows import sampled


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("address")
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--rows", type=int, default=50)
    parser.add_argument("--threads", type=int)
    arguments = parser.parse_args()
    rows, instructions, labels = read_set(arguments.data, "agnews")
    rows, questions = sampled(rows, arguments.rows, SEED), {"q": ranker.Choice(instructions, labels)}
    askers = (
        ranker.Ranker(provider="chat", base_url=arguments.address, concurrency=1, timeout=300),
        ranker.Ranker(provider="lm", model=arguments.model, threads=arguments.threads),
    )
    served, own = ([asker.decide(row["state"], questions).choice("q") for row in rows] for asker in askers)
    report("the same choice", np.mean, [one.choice == other.choice for one, other in zip(served, own, strict=True)])
    shares = [np.array([list(answer.scores.values()) for answer in answers]) for answers in (served, own)]
    print(f"largest difference in a probability: {np.abs(shares[0] - shares[1]).max():.5f}")
    # Agreement would prove nothing if the model always chose the same.
    print("choices of lm:", {label: sum(answer.choice == label for answer in own) for label in labels})


if __name__ == "__main__":
    main()
