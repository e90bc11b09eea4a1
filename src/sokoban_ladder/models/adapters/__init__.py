"""This package has an adapter for each provider's API, listed by the prefix of a model's name."""

from sokoban_ladder.models.adapters.adapter import Adapter
from sokoban_ladder.models.adapters.anthropic import AnthropicMessages
from sokoban_ladder.models.adapters.openai_chat import OpenAIChat
from sokoban_ladder.models.adapters.openai_responses import OpenAIResponses

ADAPTERS: dict[str, Adapter] = {
    "anthropic": AnthropicMessages(),
    "openai": OpenAIChat(),
    "openai-responses": OpenAIResponses(),
}
