"""These boards are one of each kind that `solve` treats differently."""

FAULTY = "#####\n#@$ #\n#####"
LOST = "#####\n#$@.#\n#####"
# It is within the solver's limits, and is too large to go to a worker process.
OPEN_ROOM = "\n".join(
    ["#" * 10, "#@$.     #", "#        #", "# * * *  #", "#        #", "#  *     #"]
    + ["#        #"] * 3
    + ["#" * 10]
)


def corridor(pushes):
    """Return a board that takes so many pushes. From 27, it is past the solver's limits."""
    wall = "#" * (pushes + 4)
    return f"{wall}\n#@${' ' * (pushes - 1)}.#\n{wall}"


def too_hard():
    """Return a board past the solver's limits, on which the search gives up."""
    rows = ["#@           #", *["#  $ $ $ $ $ #", "#            #"] * 3]
    rows += ["####### ######", *["#    .....   #"] * 3]
    return "\n".join(["#" * 14, *rows, "#" * 14])
