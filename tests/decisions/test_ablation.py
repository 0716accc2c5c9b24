from random import Random

import pytest

from collegium.decisions.ablation import Measurement, Measurements, Study, next_run, wanted


def ablate(count, score, budget=200, sign=1, keep=0.95, linked=(), broken=lambda variant: ()):
    study, runs = Study(dict.fromkeys(range(count), 1), linked, sign, keep, 3, budget), []
    while (variant := next_run(study, runs)) is not None:
        runs.append(Measurement(variant, score(variant), broken(variant)))
    return Measurements(study, runs), runs


def effects(evidence):
    return [evidence.effect(part) for part in sorted(evidence.study.whole)]


def adding(*gains):
    return lambda variant: 10 + sum(gains[part] for part in variant)


@pytest.mark.parametrize("sign", [1, -1])
def test_each_part_gets_its_effect_and_the_patch_has_those_that_help(sign):
    evidence, runs = ablate(4, adding(sign * 6, 0, sign * 5, -sign), sign=sign)
    assert effects(evidence) == ["Helps", "NoEffect", "Helps", "Hurts"]
    assert evidence.share(frozenset({1, 2, 3})) == pytest.approx(0.4)
    assert (evidence.smallest(), len(runs)) == ({0, 2}, 11)


def test_small_parts_are_dropped_only_while_their_sum_leaves_the_share_that_was_asked_for():
    score = adding(91, 3, 3, 3)
    assert [len(ablate(4, score, keep=keep)[0].smallest()) for keep in (0.9, 0.95, 1)] == [1, 3, 4]


def test_of_two_parts_that_each_suffice_one_stays():
    evidence, _ = ablate(3, lambda variant: float(bool(variant & {0, 1})))
    assert effects(evidence) == ["NoEffect"] * 3
    assert evidence.smallest() in ({0}, {1})


def test_one_part_that_suffices_is_preferred_to_two_that_do():
    assert ablate(3, lambda variant: float(0 in variant or variant >= {1, 2}))[0].smallest() == {0}


def test_an_import_stays_with_a_use_that_helps_and_goes_with_one_that_does_not():
    def score(variant):
        lacks_an_import = any(use in variant and use - 1 not in variant for use in (1, 3))
        return None if lacks_an_import else float(1 in variant)

    evidence, _ = ablate(4, score)
    assert effects(evidence) == ["NeededToRun", "Helps", "NeededToRun", "NoEffect"]
    assert evidence.smallest() == {0, 1}


def test_a_renaming_goes_as_a_whole():
    def score(variant):
        is_whole = len(variant & {0, 1, 2}) in (0, 3) and (3 in variant or 4 not in variant)
        return float(4 in variant) if is_whole else None

    assert ablate(5, score, linked=[frozenset({0, 1, 2})])[0].smallest() == {3, 4}


def test_a_variant_that_breaks_a_constraint_keeps_no_gain():
    evidence, _ = ablate(2, adding(5, -1), broken=lambda variant: ("weight",) * (variant == {0}))
    assert (effects(evidence), evidence.smallest()) == (["Helps", "NeededForConstraint"], {0, 1})


@pytest.mark.parametrize("score", [adding(0, 0), adding(1, -2), lambda variant: None if variant else 1.0])
def test_no_part_is_tried_if_the_gain_does_not_show_again(score):
    evidence, runs = ablate(2, score)
    assert (evidence.smallest(), wanted(evidence), effects(evidence)) == (None, None, ["NotTried"] * 2)
    assert len(runs) <= 4


def test_the_last_run_of_a_short_budget_goes_to_a_smaller_patch():
    evidence, runs = ablate(6, adding(0, 0, 0, 0, 0, 1), budget=8)
    assert effects(evidence) == ["NoEffect"] * 3 + ["NotTried"] * 3
    assert (evidence.smallest(), len(runs)) == ({3, 4, 5}, 8)


def test_noise_is_seldom_taken_for_an_effect_and_a_real_one_is_found():
    random = Random(0)
    tables = [
        effects(ablate(4, lambda variant: 10 * (0 in variant) + random.gauss(0, 1), budget=22)[0])
        for _ in range(100)
    ]
    assert sum(bool({"Helps", "Hurts"} & set(table[1:])) for table in tables) <= 8
    assert sum(table[0] == "Helps" for table in tables) >= 95


def test_whatever_the_scores_the_budget_holds_and_no_part_of_a_finished_patch_is_spare():
    random = Random(0)
    for _ in range(150):
        count, budget, sign = random.randint(1, 6), random.choice([4, 7, 12, 500]), random.choice([1, -1])
        scores = {frozenset(): 0.0, frozenset(range(count)): sign * 10.0}

        def score(variant, scores=scores, sign=sign):
            return scores.setdefault(
                variant, random.choice([None, 0.0, sign * 5.0, sign * 10.0, sign * 11.0])
            )

        evidence, runs = ablate(count, score, budget, sign)
        smallest = evidence.smallest()
        assert len(runs) <= budget
        assert len({run.variant for run in runs}) == len(runs) - 2
        assert sign * scores[smallest] >= 9.5
        if budget == 500:
            assert wanted(evidence) is None
            assert all(sign * (scores[smallest - {part}] or 0) < 9.5 for part in smallest)
