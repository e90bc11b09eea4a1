#!/bin/sh
# The image's `sokoban`, installed beside its Python. The settings are here and not in ENV, since a
# runtime may start the game with an environment of its own.
bin=$(dirname "$(readlink -f "$0")")

# Numba's cache is keyed on the processor, and the image runs on others than the one that built it.
export NUMBA_CPU_NAME=generic
export NUMBA_CACHE_DIR="$bin/../compiled"
export NUMBA_CACHE_LOCATOR_CLASSES=sokoban_ladder.search.jit.BakedCache

exec "$bin/python" -P -m sokoban_ladder "$@"
