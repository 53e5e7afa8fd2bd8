"""All that `auto` chooses from the data: the penalty, the size, and the blend of `pipeline.py`."""
