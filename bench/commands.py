"""Whole commands, warm (wall time, median of 5)"""

from bench.measure import command, show


def measure(_):
    run = command("run", "--seed", 42, runs=5)
    show("sokoban run", f"{run.wall:.2f} s", f"{run.megabytes:.0f} MB")
    show("sokoban --help", f"{command('--help', runs=5).wall:.2f} s")
