"""These helpers point Inspect at a provider on loopback, and read the log that it leaves."""

from pathlib import Path

from tests.support.data import read_json

MODEL = "openai-api/local/fake"


def variables(provider):
    return {
        "LOCAL_BASE_URL": provider.url,
        "LOCAL_API_KEY": "none",
        "XDG_DATA_HOME": str(Path.cwd()),
    }


def logged(name):
    """The metrics by name, and each sample's score."""
    (log,) = map(read_json, Path("logs").glob(f"*{name}*.json"))
    metrics = {
        name: it["value"]
        for score in log["results"]["scores"]
        for name, it in score["metrics"].items()
    }
    score = {"ladder": "score", "exam": "points", "horizon": "solved", "skills": "right"}[name]
    return metrics, [sample["scores"][f"{name}_{score}"] for sample in log["samples"]]
