"""Importing this module loads all that the commands need, once, for the forks that run them."""

import gc
import pkgutil
from importlib import import_module

import sokoban_ladder
from sokoban_ladder.models.client import _tls_context
from sokoban_ladder.reports.drawing import drawn
from sokoban_ladder.search.jit import load_kernels
from sokoban_ladder.tasks.display import Axis, Chart
from tests.support.speedups import skip_costly_work

_LEFT_OUT = ("__main__", "inspect_task", "inspect_model", "gym")

for module in pkgutil.walk_packages(sokoban_ladder.__path__, "sokoban_ladder."):
    if module.name.split(".")[1] not in _LEFT_OUT and not module.name.endswith("climbing"):
        import_module(module.name)
for name in ("openai.resources", "anthropic.resources", "genai_prices.data", "bs4", "PIL.Image"):
    import_module(name)
skip_costly_work()
load_kernels()
drawn(Chart("", Axis("x"), Axis("y"), []))
_tls_context()
gc.freeze()  # or a fork would copy every page that its collector visits
