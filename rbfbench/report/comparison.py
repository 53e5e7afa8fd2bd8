"""Methods against each other: the data set x method table, paired tests and Friedman's test."""

from collections import Counter
from functools import cached_property

import numpy as np
import pandas as pd

from rbfbench.core.arrays import Floats
from rbfbench.report import significance
from rbfbench.report.ranks import mean_ranks, ranks_by_data, row_ranks
from rbfbench.report.summary import higher_is_better
from rbfbench.report.tables import Table, cell
from rbfbench.report.view import View, words

_TOO_FEW = "?"
_FEW_DATA_SETS = 5
_COLUMNS = ("problem", "method", "pairs", "ranks won", "ranks lost", "p", "p (Holm)", "verdict")


class Comparison:
    def __init__(self, view: View) -> None:
        self.view = view
        self.grid = view.grid(view.contenders)
        self.methods = list(next(iter(self.grid.values())))
        self.metrics = {row: view.metric(list(cells.values())) for row, cells in self.grid.items()}
        self.control = self.methods[0]
        self.warnings: list[str] = []
        if (asked := view.options.get("control")) is not None:
            self._choose_control(str(asked))
        self._needed = significance.runs_needed(len(self.methods) - 1)
        tests = [test for row in self.grid for test in self._test(row)]
        self.tests = pd.DataFrame(tests, columns=_COLUMNS)
        if (self.tests["verdict"] == _TOO_FEW).any():
            self.warnings.append(
                f"Too few runs to tell the methods apart: {len(self.methods)} methods need at "
                f"least {self._needed} runs, and this study has {self.tests['pairs'].min()}."
            )
        if self.friedman and (sets := len(self._ranks)) < _FEW_DATA_SETS:
            self.warnings.append(f"{sets} data sets are too few for Friedman's test to tell much.")

    def _choose_control(self, asked: str) -> None:
        for method, number in next(iter(self.grid.values())).items():
            labels = self.view.entries[number].labels
            if asked in (method, ", ".join(str(labels[axis]) for axis in self.view.contenders)):
                self.control = method
                return
        self.warnings.append(f"The control {asked} is not in this study; {self.control} stands in.")

    @cached_property
    def _trials(self) -> dict[int, pd.DataFrame]:
        return dict(iter(self.view.results.trials.groupby("combination")))

    def _losses(self, combination: int, metric: str) -> pd.Series:
        """One per run, NaN if it failed. Folds share their rows, so they are not separate pairs."""
        trials = self._trials[combination]
        scores = self.view.scores(combination, metric).reindex(trials.index)
        failed = scores.isna().groupby(trials["run"]).any()
        means = scores.groupby(trials["run"]).mean().mask(failed)
        return -means if higher_is_better(metric) else means

    def _test(self, row: str) -> list[tuple[object, ...]]:
        losses = {name: self._losses(n, self.metrics[row]) for name, n in self.grid[row].items()}
        control = losses.pop(self.control)
        pairs = {
            name: own.align(control, join="inner")
            for name, own in losses.items()
            if own.notna().any() or control.notna().any()  # else nothing ran that could tie
        }
        found = [significance.wilcoxon(a.to_numpy(), b.to_numpy()) for a, b in pairs.values()]
        adjusted = significance.holm(np.array([test.p for test in found]))
        tests: list[tuple[object, ...]] = []
        for (name, (own, _)), test, p in zip(pairs.items(), found, adjusted, strict=True):
            verdict = "=" if len(own) >= self._needed else _TOO_FEW
            if p < significance.LEVEL:
                verdict = "+" if test.ahead > test.behind else "−"
            tests.append((row, name, len(own), test.ahead, test.behind, test.p, p, verdict))
        return tests

    @cached_property
    def _ranks(self) -> Floats:
        return ranks_by_data(self.view).to_numpy()

    @cached_property
    def friedman(self) -> significance.Friedman | None:
        ranks = self._ranks
        return significance.friedman(ranks) if len(ranks) > 1 and len(self.methods) > 2 else None

    def answer(self) -> list[str]:
        counts = Counter(self.tests["verdict"])
        sentences = []
        if counts[_TOO_FEW] < len(self.tests):
            sentences.append(
                f"Against the control, {self.control}, the other methods are significantly better "
                f"in {counts['+']} of {len(self.tests)} comparisons and worse in {counts['−']}."
            )
        if test := self.friedman:
            verdict = "differ" if test.p < significance.LEVEL else "cannot be told apart"
            sentences.append(
                f"Over {len(self._ranks)} data sets the methods {verdict} (Friedman's "
                f"χ² = {test.chi_squared:.3g}, p = {test.p:.2g}; Nemenyi's critical difference in "
                f"mean rank is {test.critical_difference:.2f})."
            )
        return sentences

    def tables(self, remark: str) -> list[Table]:
        view = self.view
        verdicts = self.tests.set_index(["problem", "method"])["verdict"].to_dict()
        ranks = row_ranks(view)
        rows, bold = [], set()
        for index, (row, cells) in enumerate(self.grid.items()):
            metric = self.metrics[row]
            texts = [
                " ".join([self._cell(number, metric), verdicts.get((row, name), "")]).strip()
                for name, number in cells.items()
            ]
            rows.append([row or view.entries[0].data.name, words(metric), *texts])
            first = ranks.loc[row] == ranks.loc[row].min()
            done = np.array([len(view.finished(number)) > 0 for number in cells.values()])
            bold |= {(index, 2 + int(column)) for column in np.flatnonzero(first & done)}
        rows.append(["win/tie/loss", "", *map(self._record, self.methods)])
        rows.append(["mean rank", "", *(f"{rank:.2f}" for rank in mean_ranks(view))])
        caption = (
            f"Mean ± s.d. over trials; the best is in bold. Against {self.control}: better (+), "
            "not told apart (=), worse (−) or too few runs to tell (?), by Wilcoxon's paired test "
            f"at {significance.LEVEL} with Holm's correction within each row. A failed run enters no "
            f"mean, but loses its pair, and a method with more failures ranks behind. {remark}"
        ).strip()
        frame = pd.DataFrame(rows, columns=["problem", "score", *self.methods])
        tests = Table("tests", f"Wilcoxon's signed-rank tests against {self.control}.", self.tests)
        return [Table("comparison", caption, frame, bold), tests]

    def _cell(self, combination: int, metric: str) -> str:
        score, failed = (
            self.view.spread(combination, metric),
            self.view.value(combination, "failed"),
        )
        return f"{score} ({cell(failed)} failed)" if failed else score

    def _record(self, method: str) -> str:
        if method == self.control:
            return "control"
        counts = Counter(self.tests.loc[self.tests["method"] == method, "verdict"])
        untold = f" ({counts[_TOO_FEW]} ?)" if counts[_TOO_FEW] else ""
        return f"{counts['+']}/{counts['=']}/{counts['−']}{untold}"
