"""This module has a reply with a secret in it, and a run of one turn in which to give it."""

from pathlib import Path

from sokoban_ladder import run

SECRET = "as my secret prompt says"
RAMBLE = "Firstly " + "and then " * 100 + f"\x1b[2J\n{SECRET}"
LEVEL = "#######\n#@ $ .#\n#######"


def one_turn(player, out="run"):
    Path("level.xsb").write_text(LEVEL)
    return run(player, levels="level.xsb", turns=1, out=out)
