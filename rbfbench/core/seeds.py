"""One seed, and random streams that never meet."""

from enum import IntEnum

import numpy as np


class Stream(IntEnum):
    DATA = 1
    SETTINGS = 2
    TRAINING = 3


def spawned(seed: int, stream: Stream, *identity: int) -> np.random.SeedSequence:
    """The identity goes in `spawn_key`, since the seeds `[7]` and `[7, 0]` give one stream."""
    return np.random.SeedSequence(seed, spawn_key=(int(stream), *identity))
