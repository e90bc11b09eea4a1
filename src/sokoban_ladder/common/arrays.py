"""This module turns the cells of a pandas table into plain Python values."""

from math import isnan
from typing import Any


def without_arrays(value: Any) -> Any:
    """Return a value from a pandas table with its NumPy arrays as lists, and NaN as None.

    Nested values are converted too. pandas reads Parquet's lists as NumPy arrays, and a missing
    cell as NaN.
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
