"""Methods against each other: the data set x method table, paired tests and Friedman's test."""

from collections import Counter
from functools import cached_property

import numpy as np
import pandas as pd

from rbfbench.core.arrays import Floats
from rbfbench.core.wording import listed
from rbfbench.report import significance
from rbfbench.report.ranks import mean_ranks, ranks_by_data, row_ranks
from rbfbench.report.summary import higher_is_better
from rbfbench.report.tables import ReportTable
from rbfbench.report.view import View
from rbfbench.report.vocabulary import score_words

_BETTER, _SAME, _WORSE, _TOO_FEW = "+", "=", "−", "?"
_FEW_DATA_SETS = 5
_COLUMNS = ("problem", "method", "pairs", "ranks won", "ranks lost", "p", "p (Holm)", "verdict")


class Comparison:
    """The significance tests of a study that compares methods.

    Attributes
    ----------
    tests : DataFrame
        A row for each problem and each method but the control.
    warnings : list of str
    """

    def __init__(self, view: View) -> None:
        self.view = view
        self.grid = view.grid(view.compared_axes)
        self.methods = list(next(iter(self.grid.values())))
        self.metrics = {row: view.metric(list(cells.values())) for row, cells in self.grid.items()}
        self.control = self.methods[0]
        self.warnings: list[str] = []
        if (asked := view.options.control) is not None:
            self._choose_control(asked)
        self._needed = significance.runs_needed(len(self.methods) - 1)
        self._repeated: set[tuple[str, str]] = set()  # (problem, method)
        tests = [test for row in self.grid for test in self._test(row)]
        self.tests = pd.DataFrame(tests, columns=_COLUMNS)
        if self._repeated:
            names = {method for _, method in self._repeated} | {self.control}
            self.warnings.append(
                f"{listed(filter(names.__contains__, self.methods))} gave the same score on the "
                "same rows in every run. Such repeats are one observation, which allows no "
                "verdict; give each run its own split or noise."
            )
        few = [
            test.pairs
            for test in self.tests.itertuples()
            if test.verdict == _TOO_FEW and (test.problem, test.method) not in self._repeated
        ]
        if few:
            self.warnings.append(
                f"Too few runs to tell the methods apart: {len(self.methods)} methods need at "
                f"least {self._needed} runs, and this study has {min(few)}."
            )
        if self.friedman and (sets := len(self._ranks)) < _FEW_DATA_SETS:
            self.warnings.append(f"{sets} data sets are too few for Friedman's test to tell much.")

    def _choose_control(self, asked: str) -> None:
        for method, number in next(iter(self.grid.values())).items():
            labels = self.view.entries[number].labels
            if asked in (method, ", ".join(str(labels[axis]) for axis in self.view.compared_axes)):
                self.control = method
                return
        self.warnings.append(f"The control {asked} is not in this study; {self.control} stands in.")

    @cached_property
    def _runs(self) -> pd.Series:
        return self.view.results.trials.groupby("combination")["run"].unique()

    def _losses(self, combination: int, metric: str) -> pd.Series:
        """One per run, NaN if it failed. Folds share their rows, so they are not separate pairs."""
        scores = self.view.scores(combination, metric).reindex(self._runs[combination])
        return -scores if higher_is_better(metric) else scores

    def _test(self, row: str) -> list[tuple[object, ...]]:
        cells, metric = self.grid[row], self.metrics[row]
        losses = {name: self._losses(number, metric) for name, number in cells.items()}
        control = losses.pop(self.control)
        pairs = {
            name: own.align(control, join="inner")
            for name, own in losses.items()
            if own.notna().any() or control.notna().any()  # else nothing ran that could tie
        }
        # If only one of the two repeats itself, the other's runs are still a sample to test.
        if self.view.repeats_itself(cells[self.control], metric):
            for name, (own, other) in pairs.items():
                if self.view.repeats_itself(cells[name], metric):
                    pairs[name] = own.dropna().head(1), other.dropna().head(1)
                    self._repeated.add((row, name))
        found = [significance.wilcoxon(a.to_numpy(), b.to_numpy()) for a, b in pairs.values()]
        adjusted = significance.holm(np.array([test.p for test in found]))
        tests: list[tuple[object, ...]] = []
        for (name, (own, _)), test, p in zip(pairs.items(), found, adjusted, strict=True):
            verdict = _SAME if len(own) >= self._needed else _TOO_FEW
            if p < significance.LEVEL:
                verdict = _BETTER if test.ahead > test.behind else _WORSE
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
                f"in {counts[_BETTER]} of {len(self.tests)} comparisons and worse in "
                f"{counts[_WORSE]}."
            )
        if test := self.friedman:
            verdict = "differ" if test.p < significance.LEVEL else "cannot be told apart"
            sentences.append(
                f"Over {len(self._ranks)} data sets the methods {verdict} (Friedman's "
                f"χ² = {test.chi_squared:.3g}, p = {test.p:.2g}; Nemenyi's critical difference in "
                f"mean rank is {test.critical_difference:.2f})."
            )
        return sentences

    def scores_table(self, remark: str) -> ReportTable:
        """Problems by methods, with the verdicts. `remark` ends its caption."""
        view = self.view
        verdicts = self.tests.set_index(["problem", "method"])["verdict"].to_dict()
        ranks = row_ranks(view)
        rows, bold = [], set()
        for index, (row, cells) in enumerate(self.grid.items()):
            metric, texts = self.metrics[row], []
            scores = view.means_and_sds(list(cells.values()), metric)
            for column, ((name, number), score) in enumerate(
                zip(cells.items(), scores, strict=True)
            ):
                failed = int(view.value(number, "failed"))
                parts = score, f"({failed} failed)" * bool(failed), verdicts.get((row, name))
                texts.append(" ".join(filter(None, parts)))
                if view.has_runs(number) and ranks.at[row, name] == ranks.loc[row].min():
                    bold.add((index, 2 + column))
            rows.append([row or view.entries[0].data.name, score_words(metric), *texts])
        rows.append(["win/tie/loss", "", *map(self._record, self.methods)])
        rows.append(["mean rank", "", *(f"{rank:.2f}" for rank in mean_ranks(view))])
        failures = (
            " A failed run enters no mean, but loses its pair, and a method with more failures "
            "ranks behind."
        )
        caption = (
            f"Mean ± s.d. over runs; the best is in bold. Against {self.control}: better (+), not "
            "told apart (=), worse (−) or too few distinct runs to tell (?), by Wilcoxon's paired "
            f"test at {significance.LEVEL} with Holm's correction within each row."
            f"{failures * bool(view.summary['failed'].any())} {remark}"
        ).strip()
        frame = pd.DataFrame(rows, columns=["problem", "score", *self.methods])
        return ReportTable("comparison", caption, frame, bold, keys=2, footer=2)

    def tests_table(self) -> ReportTable:
        caption = f"Wilcoxon's signed-rank tests against {self.control}."
        named = self.tests.replace({"problem": {"": self.view.entries[0].data.name}})
        return ReportTable("tests", caption, named, keys=2)

    def _record(self, method: str) -> str:
        if method == self.control:
            return "control"
        counts = Counter(self.tests.loc[self.tests["method"] == method, "verdict"])
        untold = f" ({counts[_TOO_FEW]} ?)" if counts[_TOO_FEW] else ""
        return f"{counts[_BETTER]}/{counts[_SAME]}/{counts[_WORSE]}{untold}"
