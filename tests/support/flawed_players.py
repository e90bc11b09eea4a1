"""These simulated players each have one known flaw, and use only the public library."""

from itertools import islice
from random import Random

from sokoban_ladder import Board, grade, pushes_left, solve


def chance_of(observation, salt=""):
    return Random(f"{salt} {observation['turn']} {observation['board']}")


def moves(*runs):
    return {"actions": [it if isinstance(it, dict) else {"do": "moves", "seq": it} for it in runs]}


def next_moves(observation, count=20):
    return solve(Board.from_xsb(observation["board"]), "moves").lurd[:count].upper()


def good(observation):
    board = Board.from_xsb(observation["board"])
    return moves(next_moves(observation)) if pushes_left(board) else end_the_level(board)


def end_the_level(board):
    """Plays on toward any deadlock that the game notices."""
    entries = [{**push.entry, "times": times} for push in board.legal_pushes() for times in (1, 7)]
    ending = (it for it in entries if grade(board, moves(it)).turn.deadlock)
    return moves(*[next(ending, it) for it in entries[:1]])


def fatal(*reasons, then=good):
    """Makes a fatal push of one of these kinds whenever it can, the earlier kinds first."""

    def play(observation):
        board = Board.from_xsb(observation["board"])
        if not pushes_left(board):
            return then(observation)
        grades = [(grade(board, moves(it.entry)).fatal, it) for it in board.legal_pushes()]
        turned = observation["level"]["index"] % len(reasons)
        for reason in reasons[turned:] + reasons[:turned]:
            for found, push in grades:
                if found and found.reason == reason:
                    return moves(push.entry)
        return good(observation)

    return play


def _wall(observation):
    board = Board.from_xsb(observation["board"])
    return next((it for it in "UDLR" if grade(board, moves(it)).entries[0].blocked), "")


def _pacing(observation):
    board = Board.from_xsb(observation["board"])
    grades = {it: grade(board, moves(it)) for it in ("UD", "DU", "LR", "RL")}
    free = (it for it, found in grades.items() if not (found.pushes or found.entries[0].blocked))
    return next(free, "")


def _there_and_back(observation):
    board = Board.from_xsb(observation["board"])
    for away in board.legal_pushes():
        for back in (moved := board.push(away)).legal_pushes():
            reply = moves(away.entry, {**back.entry, "box": away.box})
            found = grade(board, reply)
            undone = moved.push(back).crates == board.crates == found.board.crates
            if undone and len(found.pushes) == 2 and not found.fatal:
                return reply
    return None


def _sometimes(flaw):
    return lambda it: (chance_of(it).random() < 0.5 and flaw(it)) or good(it)


def _pushes(board):
    while not board.is_solved:
        left = pushes_left(board)
        push = next(it for it in board.legal_pushes() if pushes_left(board.push(it)) == left - 1)
        yield push
        board = board.push(push)


def _entries(observation, is_renumbered):
    """The first pushes of a shortest solution, one to an entry."""
    board, entries = Board.from_xsb(observation["board"]), []
    numbered = list(board.crates)
    for push in islice(_pushes(board), 8):
        number = (board.crates if is_renumbered else numbered).index((push.x, push.y))
        entries.append({"do": "push", "box": number, "dir": push.dir})
        after = board.push(push)
        (numbered[numbered.index((push.x, push.y))],) = set(after.crates) - set(board.crates)
        board = after
    return moves(*entries)


def by_entries(is_renumbered):
    def play(observation):
        is_alive = pushes_left(Board.from_xsb(observation["board"]))
        return _entries(observation, is_renumbered) if is_alive else good(observation)

    return play


def by_goto(origin):
    """Walks to each of four pushes by its coordinates, counted from `origin`."""

    def play(observation):
        if not pushes_left(board := Board.from_xsb(observation["board"])):
            return good(observation)
        entries = []
        for push in islice(_pushes(board), 4):
            dx, dy = {"U": (0, -1), "D": (0, 1), "L": (-1, 0), "R": (1, 0)}[push.dir]
            entries += [
                {"do": "goto", "x": push.x - dx + origin, "y": push.y - dy + origin},
                push.dir,
            ]
        return moves(*entries)

    return play


def _slow(observation):
    if pushes_left(board := Board.from_xsb(observation["board"])):
        for push in board.legal_pushes():
            after = board.push(push)
            can_be_undone = any(
                after.push(it).crates == board.crates for it in after.legal_pushes()
            )
            if pushes_left(after) == pushes_left(board) + 1 and not can_be_undone:
                return moves(push.entry, solve(after, "moves").lurd[:20].upper())
    return None


# A good player with one flaw, by the mistake that the diagnosis should put first.
FLAWED = {
    "unusable_reply": _sometimes(lambda _: "Let me think."),
    "dropped_entry": _sometimes(lambda _: moves({"do": "push", "box": 0, "direction": "U"})),
    "impossible_entry": _sometimes(
        lambda it: moves(next_moves(it, 12), {"do": "goto", "x": 0, "y": 0})
    ),
    "blocked_move": lambda it: moves(
        *[_wall(it) * 8] * bool(_wall(it)), next_moves(it, 20 - 8 * len(_wall(it)))
    ),
    "renumbered": by_entries(is_renumbered=True),
    "off_by_one": by_goto(origin=1),
    "slow_push": _sometimes(_slow),
    "wandering": lambda it: moves(_pacing(it) * 8, next_moves(it, 4)),
    "waiting": lambda it: moves(next_moves(it, 4)),
    "back_and_forth": _sometimes(_there_and_back),
    **{
        f"fatal_{reason}": fatal(reason)
        for reason in ("dead_square", "no_way_round", "frozen", "too_few_marks", "in_the_way")
    },
}
# The same player once it has taken the advice, where that is not simply `good`.
MENDED = {"renumbered": by_entries(is_renumbered=False), "off_by_one": by_goto(origin=0)}
