"""This module holds the base class of every stored format."""

from typing import Any, TypeAlias

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.alias_generators import to_camel

Json: TypeAlias = dict[str, Any]  # an object
Cell: TypeAlias = str | int | float | bool | None  # one value in a flat table


class Record(BaseModel):
    """A `Record` is a frozen Pydantic model that refuses unknown fields.

    Its keys in JSON are in camelCase.
    """

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        alias_generator=to_camel,
        validate_by_name=True,
        serialize_by_alias=True,
        defer_build=True,
    )

    def as_dict(self) -> dict[str, Any]:
        """Return the record as a JSON object, with the keys under which it is stored."""
        return self.model_dump(mode="json")


def first_problem(error: ValidationError) -> str:
    """Return the field and the cause of the first error in a Pydantic `ValidationError`.

    The field's value is left out, since it may be a secret.
    """
    problem = error.errors()[0]
    place = ".".join(str(part)[:40] for part in problem["loc"])
    cause = problem["msg"].removeprefix("Value error, ")[:200]
    return f"{place}: {cause}" if place else cause
