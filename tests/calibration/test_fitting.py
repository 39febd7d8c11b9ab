import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ranker.base.errors import InputError
from ranker.calibration.cases import DecisionCase, Origin, RankingCase
from ranker.calibration.curve import Curve
from ranker.calibration.fitting import fit_decisions, fit_rankings
from ranker.calibration.held_out import assign_folds, held_out
from ranker.calibration.logistic import fit_logistic, sigmoid
from ranker.calibration.reliability import auroc, brier, ece, reliability_table
from ranker.decisions.answers import ChoiceAnswer, NoulAnswer
from ranker.decisions.questions import Choice, Noul

ORIGIN = Origin(provider="local", model="m", revision="r1", granularity="block")
TEAM = Choice("Which team?", ["a", "b", "c", "d"])
RUNS = 25


def roughly_right(random, count):
    logits = random.normal(0, 2, count)
    return sigmoid(0.6 * logits + 1), sigmoid(logits)


def useless(random, count):
    return random.random(count), np.full(count, 0.5)


def backwards(random, count):
    scores = random.random(count)
    return scores, 1 - scores


def zigzag(random, count):
    scores = random.random(count)
    return scores, np.array([0.1, 0.75, 0.3, 0.9])[(scores * 4).astype(int)]


def cases(scores, labels, per_document=5):
    return [
        RankingCase(
            origin=ORIGIN,
            document=f"d{n // per_document}",
            question=f"q{n}",
            relative=False,
            score=float(score),
            answerable=bool(label),
            blocks=((float(score), bool(label)),) if per_document == 1 else None,
        )
        for n, (score, label) in enumerate(zip(scores, labels, strict=True))
    ]


def fitted(world, seed, count=300):
    random = np.random.default_rng(seed)
    scores, chances = world(random, count)
    return fit_rankings(cases(scores, random.random(count) < chances), 0.9)


def choices(sharpness, informed=True, count=400):
    random = np.random.default_rng(0)
    for n, logits in enumerate(random.normal(0, 1.5, (count, 4))):
        truth, said = (np.exp(x) / np.exp(x).sum() for x in (logits, logits * sharpness))
        # Offered in two orders, which must not matter.
        names = list(TEAM.options)[:: 1 if n % 2 else -1]
        yield DecisionCase(
            origin=Origin(provider="local", model="m", revision="r1"),
            document=None,
            state=str(n),
            question=Choice(TEAM.instructions, names),
            answer=ChoiceAnswer(probabilities=dict(zip(names, said.tolist(), strict=True))),
            outcome=str(random.choice(names, p=truth if informed else None)),
        )


def test_figures_equal_those_worked_out_on_paper():
    scores, labels = [0.1, 0.4, 0.4, 1.0], [0, 0, 1, 1]
    assert auroc(scores, labels) == 3.5 / 4
    assert brier(scores, labels) == pytest.approx((0.01 + 0.16 + 0.36) / 4)
    assert ece(scores, labels) == pytest.approx((0.1 + 2 * 0.1) / 4)
    assert [(bin["low"], bin["count"], bin["observed"]) for bin in reliability_table(scores, labels)] == [
        (0.1, 1, 0),
        (0.4, 2, 0.5),
        (0.9, 1, 1),
    ]


def test_logistic_regression_recovers_its_parameters_and_a_weight_counts_as_repeats():
    features = np.random.default_rng(0).normal(size=(200, 2))
    chances = sigmoid(features @ [2, -1] + 0.5)
    coefficients, intercept = fit_logistic(features, chances, l2=0)
    assert [*coefficients, intercept] == pytest.approx([2, -1, 0.5], abs=1e-5)
    weights, labels = np.arange(200) % 3, chances > 0.5
    repeated = fit_logistic(np.repeat(features, weights, axis=0), np.repeat(labels, weights))
    assert fit_logistic(features, labels, weights=weights)[0] == pytest.approx(repeated[0])


def test_300_labels_calibrate_unseen_cases_and_noise_alone_does_not_fail_the_check():
    random = np.random.default_rng(99)
    scores, chances = roughly_right(random, 20_000)
    labels = random.random(20_000) < chances
    fits = [fitted(roughly_right, seed) for seed in range(RUNS)]
    errors = [ece(Curve(**fit["answered"]["curve"])(scores), labels) for fit in fits]
    assert ece(scores, labels) > 0.15
    assert np.mean(errors) < 0.035 and np.quantile(errors, 0.9) < 0.06
    assert all(fit["passed"] for fit in fits)
    kept = [Curve(**fit["answered"]["curve"])(scores) >= fit["answered"]["threshold"]["value"] for fit in fits]
    assert 0.9 <= np.mean([labels[mask].mean() for mask in kept]) < 0.94


@pytest.mark.parametrize(
    ("world", "fault", "slips"), [(useless, "beyond chance", 1), (backwards, "beyond chance", 0), (zigzag, "ECE", 3)]
)
def test_the_check_fails_for_useless_or_badly_fitting_scores(world, fault, slips):
    faults = [" ".join(fitted(world, seed)["answered"]["check"]["faults"]) for seed in range(RUNS)]
    assert sum(fault not in found for found in faults) <= slips


def test_scores_that_hold_only_within_each_document_fail_on_other_documents():
    random = np.random.default_rng(0)
    logits = random.normal(0, 2, 400)
    scores, labels = sigmoid(logits + np.repeat([-2, 2], 200)), random.random(400) < sigmoid(logits)
    assert not fit_rankings(cases(scores, labels, 200), 0.9)["passed"]
    one_document = fit_rankings(cases(scores, labels, 400), 0.9)
    assert (one_document["passed"], one_document["heldOutBy"]) == (True, "question")


def test_few_labels_cannot_pass_a_check_that_they_could_hardly_fail():
    faults = fitted(roughly_right, 1, count=35)["answered"]["check"]["faults"]
    assert any("too few labels to tell" in fault for fault in faults)


@pytest.mark.parametrize(
    ("labels", "message"),
    [([0, 1] * 5, "too few labels.*there are 10"), ([1] * 50, "only one class"), ([1] * 48 + [0] * 2, "all but 2")],
)
def test_too_few_labels_or_one_class_is_an_error(labels, message):
    with pytest.raises(InputError, match=message):
        fit_rankings(cases(np.linspace(0, 1, len(labels)), labels), 0.9)


def test_constant_scores_earn_the_base_rate():
    fit = fit_rankings(cases([0.5] * 100, [1, 0, 0, 0] * 25, 1), 0.9)
    assert not fit["passed"]
    assert Curve(**fit["blocks"]["curve"])(0.5) == pytest.approx(0.25, abs=0.01)


@given(st.lists(st.sampled_from("abcdefgh"), min_size=1))
def test_no_case_is_predicted_from_its_own_document(documents):
    names = np.array(documents)

    def predict(seen, unseen):
        assert not set(names[seen]) & set(names[unseen])
        return np.flatnonzero(unseen)

    assert held_out(assign_folds(documents), predict).tolist() == list(range(len(documents)))


@given(st.lists(st.floats(-1e6, 1e6)), st.sampled_from(["logit", "linear", "asinh"]))
def test_a_curve_keeps_the_order_even_where_it_is_flat(scores, reading):
    mapped = Curve(reading=reading, slope=5, intercept=1).keeping_order(scores)
    assert all(0 < value < 1 for value in mapped)
    assert np.array_equal(np.unique(scores, return_inverse=True)[1], np.unique(mapped, return_inverse=True)[1])


def test_a_temperature_undoes_overconfidence():
    (question,) = fit_decisions(list(choices(2)), 0.9)["questions"]
    assert question["scaling"]["temperature"] == pytest.approx(2, rel=0.15)
    assert question["check"]["passed"]
    assert question["after"]["ece"] < question["before"]["ece"] / 2


def test_a_choice_that_knows_nothing_fails_although_heat_makes_it_calibrated():
    (question,) = fit_decisions(list(choices(2, informed=False)), 0.9)["questions"]
    assert question["after"]["ece"] < 0.06
    assert not question["check"]["passed"]


def test_a_noul_also_moves_to_its_base_rate():
    random = np.random.default_rng(0)
    made = [
        DecisionCase(
            origin=ORIGIN,
            document=None,
            state=str(n),
            question=Noul("Late?"),
            answer=NoulAnswer(float(score)),
            outcome="true" if random.random() < chance else "false",
        )
        for n, (score, chance) in enumerate(zip(*roughly_right(random, 1500), strict=True))
    ]
    scaling = fit_decisions(made, 0.9)["questions"][0]["scaling"]
    assert scaling == pytest.approx({"temperature": 0.6, "bias": -1 / 0.6}, rel=0.15)
