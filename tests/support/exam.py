"""What the files named test_exam.py share."""

from sokoban_ladder import ModelSpec


def model(provider, prompt="", name="openai/fake"):
    return ModelSpec(name, prompt, base_url=provider.url)
