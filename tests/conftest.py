import gc
import os
import shutil
import tarfile
from tempfile import TemporaryDirectory

import pytest
from hypothesis import HealthCheck, settings

from sokoban_ladder.common.parallel import cores
from tests.support.data import DATA
from tests.support.hosting import QUICK, Game
from tests.support.kernels import compile_for_other_shapes, compile_search
from tests.support.pages import launch_chromium
from tests.support.processes import NOWHERE
from tests.support.provider import Provider
from tests.support.speedups import BLANK_CHARTS, NO_WORKERS, PUZZLE_STORE, skip_costly_work

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

os.environ.update(ANTHROPIC_BASE_URL=NOWHERE, OPENAI_BASE_URL=NOWHERE)
skip_costly_work()

# Every test in these folders has the mark.
_FOLDERS_BY_MARK = {
    "real_charts": ("browser", "reports", "manual"),
    "real_workers": ("processes", "manual", "dataset", "ray_cluster"),
}


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def provider():
    with Provider() as server:
        yield server


@pytest.fixture
def no_backoff(monkeypatch):
    monkeypatch.setattr("sokoban_ladder.models.resending.BACKOFF", lambda _: 0)


@pytest.fixture
def serve(tmp_path):
    games = []

    def launch(config=QUICK, env=None, ready=True, program=None, **settings):
        folder = tmp_path / f"game-{len(games)}"
        folder.mkdir()
        games.append(Game(folder, config | settings, program, **env or {}))
        return games[-1].ready() if ready else games[-1]

    yield launch
    for game in games:
        game.process.kill()
        game.process.wait()


# One for each module: Playwright keeps an event loop running, which asyncio.run refuses.
@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield launch_chromium(playwright)


@pytest.fixture
def open_page(browser):
    """Opens pages that record their requests, and fails the test if any logs an error."""
    pages = []

    def opened(url, *, expect_errors=False, **options):
        page = browser.new_page(**options)
        page.errors, page.requested = [], []
        page.on("pageerror", lambda error: page.errors.append(str(error)))
        if not expect_errors:
            page.on("console", lambda it: it.type == "error" and page.errors.append(it.text))
        page.on("request", lambda request: page.requested.append(request.url))
        pages.append(page)
        page.goto(url)
        return page

    yield opened
    errors = [error for page in pages for error in page.errors]
    for page in pages:
        page.close()
    assert errors == []


@pytest.fixture(scope="session")
def releases(tmp_path_factory):
    """Return a folder of what the releases stored, the later ones by name. Tests only copy it."""
    folder = tmp_path_factory.mktemp("releases")
    places = {f"released-{release}.tar.xz": release for release in ("0.2.0", "0.3.0", "0.4.0")}
    for path in (DATA / "stored").glob("*.tar.xz"):
        with tarfile.open(path) as archive:
            archive.extractall(folder / places.get(path.name, "."), filter="data")
    return folder


@pytest.fixture
def released(releases):
    """Copy all that the releases stored into the test's folder."""
    shutil.copytree(releases, ".", dirs_exist_ok=True)


def pytest_configure(config):
    config.addinivalue_line("markers", "real_charts: charts are drawn, and not left blank")
    config.addinivalue_line("markers", "real_workers: commands start a worker for each core")
    if not hasattr(config, "workerinput"):  # the workers inherit the variable
        store = TemporaryDirectory(prefix="puzzles", ignore_cleanup_errors=True)
        config.add_cleanup(store.cleanup)
        os.environ[PUZZLE_STORE] = store.name


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    """Choose the test's shortcuts before any of its fixtures runs, whatever their scope."""
    for mark, variable in (("real_charts", BLANK_CHARTS), ("real_workers", NO_WORKERS)):
        if item.get_closest_marker(mark) or item.path.parent.name in _FOLDERS_BY_MARK[mark]:
            os.environ.pop(variable, None)
        else:
            os.environ[variable] = "1"


def pytest_collection_modifyitems(items):
    """The slowest folders go first, so that no worker is left with a long file at the end."""
    items.sort(key=lambda item: item.path.parent.name not in ("processes", "browser", "tuning"))


def pytest_sessionstart():
    """Two workers compile the search while the others collect, or each would do it again."""
    worker = os.environ.get("PYTEST_XDIST_WORKER")
    if worker == "gw0":
        compile_search()
    elif worker == "gw1":
        compile_for_other_shapes()


def pytest_collection_finish():
    """The SDKs' modules are a million objects, which no collection need visit again."""
    gc.freeze()
    gc.set_threshold(100_000)


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """More than the cores, since many tests wait for a server or a clock."""
    return cores() + 2
