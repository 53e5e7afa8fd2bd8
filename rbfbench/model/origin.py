"""Where a saved model came from."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Origin:
    """The data that a model was trained on, and its error on test rows at that time.

    Attributes
    ----------
    date : str
        The day of training, such as 2026-03-02.
    data, digest : str
        The data's name, and a SHA-256 of its values and of how they were split.
    rows : int
        The number of training rows.
    order : str or None
        The column that put the rows in order.
    test_rows : int
    test_scores : dict
        By target, scores such as `rmse` or `accuracy`. For a model that was refitted on all rows,
        they are those of the same settings on fewer. It is empty if no row was held out.
    """

    date: str
    data: str
    digest: str
    rows: int
    order: str | None = None
    test_rows: int = 0
    test_scores: dict[str, dict[str, float]] = field(default_factory=dict)
