"""This module converts each provider's token counts to ours.

In ours, the input includes the cache's reads and writes, and the output includes thinking.
"""

from typing import Any

from pydantic import BaseModel, ConfigDict
from pydantic.alias_generators import to_camel

from sokoban_ladder.models.adapters import ADAPTERS
from sokoban_ladder.models.adapters.adapter import Counts


class EitherCase(BaseModel):
    """This base class reads fields in camelCase, as APIs send them, or in an SDK's snake_case."""

    model_config = ConfigDict(alias_generator=to_camel, validate_by_name=True, defer_build=True)


def counts_in(usage: Any) -> Counts | None:
    """Return the token counts in `usage`, or None if it is in no known provider's format."""
    match usage:
        case {"inputTokens": _} | {"outputTokens": _}:
            return _BedrockUsage.model_validate(usage).counts()
        case {"promptTokenCount": _} | {"prompt_token_count": _, "total_token_count": _}:
            return GeminiUsage.model_validate(usage).counts()
        case {"candidatesTokenCount": _} | {"candidates_token_count": _}:
            return GeminiUsage.model_validate(usage).counts()
        case {"input_token_details": _} | {"output_token_details": _}:
            return _LangChainUsage.model_validate(usage).counts()
        case {"cache_read_input_tokens": _} | {"cache_creation_input_tokens": _} if (
            "prompt_tokens" not in usage  # a gateway adds these to OpenAI's
        ):
            return ADAPTERS["anthropic"].read({"usage": usage}).counts
        case {"billed_units": dict(inner)} | {"tokens": dict(inner)}:  # Cohere's
            return counts_in(inner)
        case (
            {"prompt_tokens": _}
            | {"completion_tokens": _}
            | {"input_tokens": _}
            | {"output_tokens": _}
        ):
            return ADAPTERS["openai"].read({"usage": usage}).counts
    return None


def plain_counts(input_tokens: Any, output_tokens: Any) -> Counts:
    """Return a `Counts` with only input and output tokens. Either argument may be None."""
    return counts_in({"input_tokens": input_tokens, "output_tokens": output_tokens}) or Counts()


class _BedrockUsage(EitherCase):
    """A `_BedrockUsage` holds the token counts of an Amazon Bedrock response.

    Bedrock's input count leaves out the tokens that were read from or written to the prompt cache.
    """

    input_tokens: int | None = None
    output_tokens: int | None = None
    cache_read_input_tokens: int | None = None
    cache_write_input_tokens: int | None = None

    def counts(self) -> Counts:
        read = self.cache_read_input_tokens or 0
        written = self.cache_write_input_tokens or 0
        return Counts(
            input=(self.input_tokens or 0) + read + written,
            output=self.output_tokens or 0,
            cache_read=read,
            cache_write=written,
        )


class GeminiUsage(EitherCase):
    """A `GeminiUsage` holds Gemini's token counts.

    Gemini counts thinking apart from the output, and tools' results apart from the input.
    """

    prompt_token_count: int | None = None
    tool_use_prompt_token_count: int | None = None
    cached_content_token_count: int | None = None
    candidates_token_count: int | None = None
    thoughts_token_count: int | None = None

    def counts(self) -> Counts:
        return Counts(
            input=(self.prompt_token_count or 0) + (self.tool_use_prompt_token_count or 0),
            output=(self.candidates_token_count or 0) + (self.thoughts_token_count or 0),
            thinking=self.thoughts_token_count,
            cache_read=self.cached_content_token_count or 0,
        )


class _LangChainDetails(EitherCase):
    cache_read: int | None = None
    cache_creation: int | None = None
    ephemeral_5m_input_tokens: int | None = None
    ephemeral_1h_input_tokens: int | None = None
    reasoning: int | None = None


class _LangChainUsage(EitherCase):
    """A `_LangChainUsage` holds the token counts of a LangChain message.

    As in `Counts`, the input includes cached tokens and the output includes thinking. Writes to the
    prompt cache may be given as one total, or split by lifetime (5 minutes and 1 hour).
    """

    input_tokens: int | None = None
    output_tokens: int | None = None
    input_token_details: _LangChainDetails | None = None
    output_token_details: _LangChainDetails | None = None

    def counts(self) -> Counts:
        cache = self.input_token_details or _LangChainDetails()
        for_an_hour = cache.ephemeral_1h_input_tokens or 0
        by_lifetime = (cache.ephemeral_5m_input_tokens or 0) + for_an_hour
        return Counts(
            input=self.input_tokens or 0,
            output=self.output_tokens or 0,
            thinking=(self.output_token_details or _LangChainDetails()).reasoning,
            cache_read=cache.cache_read or 0,
            cache_write=cache.cache_creation or by_lifetime,
            cache_write_1h=for_an_hour,
        )
