"""This module turns the cells of a pandas table into plain Python values."""

from math import isnan
from typing import Any


def without_arrays(value: Any) -> Any:
    """Return the value with lists for its arrays, at any depth, and None for a missing cell.

    pandas reads Parquet's lists as NumPy arrays, and a missing cell as NaN.
    """
    if isinstance(value, str):
        return value
    if isinstance(value, list):
        return [without_arrays(item) for item in value]
    if isinstance(value, dict):
        return {key: without_arrays(item) for key, item in value.items()}
    if isinstance(value, float) and isnan(value):
        return None
    return without_arrays(value.tolist()) if hasattr(value, "tolist") else value
