"""What the files named test_cli.py share."""

from tests.support.data import DATA

LEAGUE_REPLAY = DATA / "league" / "replays" / "deadline-1.replay"
