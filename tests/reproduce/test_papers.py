"""Reproductions, cut down to one run."""

import numpy as np
import pandas as pd

from rbfbench.reproduce.runner import reproduce
from rbfbench.reproduce.session import Request
from rbfbench.study import Observer, Options


def verdicts(paper, out, *overrides, coil=None):
    request = Request(True, coil=coil, overrides=("runs=1", *overrides), options=Options(jobs=1))
    scores = dict(reproduce([paper], out, request, Observer()))[paper]
    return {score.check: score for score in scores}


def test_pinter_is_not_reproduced_when_the_search_is_cut_short(tmp_path):
    scores = verdicts("pinter", tmp_path, "budget.evaluations=100")
    missed = {check for check, score in scores.items() if not score.expected}
    assert {"example1_global", "example3_global", "global_beats_local"} <= missed
    assert all(score.ours is not None for score in scores.values())
    assert len(list((tmp_path / "pinter" / "figures").glob("*.png"))) == 6


def test_bugmanns_claim_of_fewer_units_fails_without_the_modified_rules_test(tmp_path):
    scores = verdicts("bugmann", tmp_path, "placement.class_tolerance=0.000000001")
    widths = [check for check in scores if check.startswith("claim3_units")]
    assert len(widths) == 5
    assert not any(scores[check].expected for check in widths[1:])  # at 0.01 outputs are exact
    assert scores["claim5_mapping"].verdict == "claim holds"
    assert len(list((tmp_path / "bugmann" / "figures").glob("*.png"))) == 4


def test_objects_are_skipped_with_instructions_when_there_is_no_copy(tmp_path):
    scores = verdicts("polat", tmp_path)
    assert scores["claim1_digits"].verdict == "claim holds"
    assert scores["claim2_objects"].verdict == "skipped"
    assert "--coil" in scores["claim2_objects"].reason.evidence


def test_objects_come_from_the_users_copy_and_outlive_a_run_without_it(tmp_path):
    objects, angles = np.repeat([3, 6, 9], 72), np.tile(np.arange(0, 360, 5), 3)
    noise = np.random.default_rng(0).integers(20, size=(216, 8, 8))
    copy = tmp_path / "my: copy.npz"
    images = (20 * objects[:, None, None] + noise).astype(np.uint8)
    np.savez(copy, images=images, object=objects, angle=angles)
    scores = verdicts("polat", tmp_path / "out", coil=copy)
    assert scores["claim2_objects"].ours == 100
    assert scores["claim2_objects"].verdict == "not comparable"
    assert not scores["claim1_objects"].expected  # no baseline misses one, so the GA cannot lead
    folder = tmp_path / "out" / "polat"
    figure = (folder / "figures" / "objects_chosen.png").read_bytes()

    assert verdicts("polat", tmp_path / "out") == scores
    assert (folder / "figures" / "objects_chosen.png").read_bytes() == figure
    assert "an earlier run with --coil" in (folder / "README.md").read_text(encoding="utf-8")


def test_hbiacms_claims_on_abalone_are_judged_at_the_published_size(tmp_path):
    scores = verdicts("hbiacm", tmp_path, "budget.evaluations=1200")
    assert scores["abalone GAP-RBF units"].ours == 1
    assert scores["abalone_literal_beats_pso"].verdict == "not comparable"
    assert scores["abalone_beats_pso"].tolerance == "≤ 0.99"
    assert all(score.ours is not None for score in scores.values())
    table = pd.read_csv(tmp_path / "hbiacm" / "tables" / "filters.csv", index_col="size")
    assert 15 < table.units["published"] < 30 < table.units["medium"] < table.units["large"]
    assert (tmp_path / "hbiacm" / "figures" / "figure02_literal.png").exists()
