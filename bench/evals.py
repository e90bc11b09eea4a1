"""sokoban eval, as a whole command: start-up, analysis and files included"""

from bench.measure import command, show, size
from tests.support.provider import Provider, Reply


def evaluate(name, seeds, concurrency, *flags):
    return command(
        "eval",
        "--seeds",
        f"0..{seeds - 1}",
        "--out",
        name,
        "--concurrency",
        concurrency,
        *flags,
    )


def measure(_):
    many = size(1000, 2)
    small = evaluate("small", size(100, 1), 1)
    large = evaluate("large", many, 1)
    show(
        "1,000 seeds against 100: time",
        f"{large.wall / small.wall:.1f}×",
        f"{large.megabytes:.0f} MB against {small.megabytes:.0f}",
    )
    show(
        "1,000 seeds, two processes against one",
        f"{large.wall / evaluate('two', many, 2).wall:.2f}× faster",
    )

    # Every episode is sixty requests. One at a time, 32 are scaled from runs of 1 and of 3.
    with Provider(lambda _: Reply(delay=size(0.5, 0))) as provider:
        one, three = (evaluate(f"serial-{n}", n, 1, *provider.flags()).wall for n in (1, 3))
        together = evaluate("together", size(32, 2), 32, *provider.flags()).wall
    serial = one + 31 * (three - one) / 2
    show(
        "32 episodes at once, 0.5 s an answer",
        f"{together:.1f} s",
        f"{serial / together:.1f}× one at a time ({serial:.0f} s, scaled from 1 and 3)",
    )
