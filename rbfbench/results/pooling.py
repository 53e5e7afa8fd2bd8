"""From the folds of a cross-validation to one row of scores."""

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

_RUN = ["combination", "run"]
_TEST_SCORE = re.compile(r"(constant_|linear_)?test_(?!rows$)")
_TEST_RMSE = re.compile(r"(constant_|linear_)?test_rmse")


def pool_folds(trials: "pd.DataFrame", labels: list[str]) -> "pd.DataFrame":
    """A row per combination and run, indexed by those two.

    A test score that is a mean over rows, or the root of one, becomes that of all held-out rows.
    Other measurements are averaged. A run of which a fold failed has failed, and has none.
    """
    runs = trials.groupby(_RUN)
    pooled = runs[[*labels, "status", "error"]].first()
    ok = (trials["status"] == "ok").groupby([trials[key] for key in _RUN]).all()
    pooled["status"] = ok.map({True: "ok", False: "failed"})
    numbers = trials.drop(columns=[*pooled, "fold", "trial"]).set_index(_RUN).astype(float)
    means, rows = numbers.groupby(_RUN).mean(), numbers["test_rows"]
    for name in filter(_TEST_SCORE.match, numbers):
        power = 2 if _TEST_RMSE.match(name) else 1
        total = (rows * numbers[name] ** power).groupby(_RUN).sum(min_count=1)
        means[name] = (total / rows.where(numbers[name].notna()).groupby(_RUN).sum()) ** (1 / power)
    means["test_rows"] = rows.groupby(_RUN).sum()
    return pooled.join(means.where(ok))
