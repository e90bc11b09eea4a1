"""The viewer in real Chromium."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from sokoban_ladder.common.misses import Miss
from sokoban_ladder.game.config import PlayerInfo
from sokoban_ladder.game.plan import Plan
from sokoban_ladder.game.results import EndRule
from sokoban_ladder.ladder import new_episode
from sokoban_ladder.rules.room import ascending
from sokoban_ladder.runs.finished_run import Run
from sokoban_ladder.viewer.page import replay_page
from tests.support.data import DATA
from tests.support.games import episode_of, level, open_room, plan, scripted_episode
from tests.support.pages import PHONE, at_tick, cells, drawn, go_to, tick_of
from tests.support.processes import sokoban

LEAGUE = (DATA / "league" / "replays" / "deadline-1.replay").read_bytes()
BACKGROUND = "getComputedStyle(document.body).backgroundColor"
HOSTILE = [
    "</script><script>window.hacked=1</script><!--",
    '<img src=x onerror="window.hacked=1"> &amp; \\u003c $& <!-- presentation -->',
    "\u202e📦 مرحبا",
    "W" * 140,
]


# Autouse, so that they are played before Playwright starts its event loop.
@pytest.fixture(scope="module", autouse=True)
def episode():
    return scripted_episode("pusher", 42)


@pytest.fixture(scope="module", autouse=True)
def late_loss():
    """Its last level, from tick 430, has a fatal push at move 185 of 200."""
    return Run(scripted_episode("pusher", 43)).presentation


def page_url(episode):
    Run(episode).write(Path("out"))
    return Path("out/replay.html").resolve().as_uri()


def viewed(replay):
    Path("game.replay").write_bytes(replay)
    sokoban("view", "game.replay", "--out", "page.html")
    return Path("page.html").resolve().as_uri()


def with_out_of_time(presentation, **field):
    """A page whose levels have the optional `outOfTime` only if it is given."""
    levels = [
        {key: value for key, value in it.items() if key != "outOfTime"} | field
        for it in presentation["levels"]
    ]
    Path("page.html").write_text(replay_page(presentation | {"levels": levels}))
    return Path("page.html").resolve().as_uri()


@pytest.fixture
def page(episode, open_page):
    return open_page(page_url(episode))


def test_the_board_is_the_engines(episode, page):
    for turn in episode.turns:
        room = episode.plays[turn.level].level.room
        for tick, crates in list(turn.numbered_crates())[::-7]:
            go_to(page, tick.number)
            assert drawn(page) == (tick.after.cog, list(crates))
        assert cells(page, ".brick") == list(ascending(room.walls))
        assert cells(page, ".mark") == list(ascending(room.marks))
        assert cells(page, ".dead") == list(ascending(room.dead_squares))
        assert sorted(cells(page, ".parked")) == list(ascending(room.marks & tick.after.crates))
    assert [url.partition("#")[0] for url in page.requested] == [page.url.partition("#")[0]]


def test_markers(page):
    def ticks(kind):
        return page.eval_on_selector_all(
            f".marker[data-kind={kind}]", "all => all.map(it => +it.dataset.tick)"
        )

    assert (ticks("solved"), ticks("fatal"), ticks("deadlock")) == (
        [57, 125],
        [161, 266, 294, 395],
        [161, 266, 309, 430],
    )
    marker = page.get_by_role("button", name="DEADLOCK CREATED, level 6")
    marker.click()
    expect(page.locator("#card")).to_contain_text("Dead square: crate 0 at (4,7)")
    assert (tick_of(page), cells(page, ".lit")) == (430, [74])
    middles = [
        box["x"] + box["width"] / 2
        for box in (it.bounding_box() for it in (marker, page.locator(".playhead")))
    ]
    assert middles[0] == pytest.approx(middles[1], abs=1)


def test_the_winning_line(page):
    page.clock.install()
    page.get_by_role("button", name="FATAL PUSH, level 6").click()
    expect(page.locator("#card")).to_contain_text("Best was crate 2 down, or crate 3 right")
    page.get_by_role("button", name="Play the winning line").click()
    assert tick_of(page) == 394
    page.clock.run_for(30_000)
    assert len(cells(page, ".parked")) == 4
    expect(page.locator(".headline")).to_have_text("Solved")
    page.keyboard.press("Escape")
    assert tick_of(page) == 395


def test_keys_and_buttons_move_through_the_replay(page):
    for key, button, tick in [
        ("ArrowRight", "Next move", 2),
        ("Shift+ArrowRight", "Next turn", 40),
        ("]", "Next marker", 125),
        ("ArrowLeft", "Previous move", 123),
        ("Shift+ArrowLeft", "Previous turn", 97),
        ("[", "Previous marker", 0),
    ]:
        page.keyboard.press(key)
        page.get_by_role("button", name=button).click()
        assert tick_of(page) == tick
    page.keyboard.press("End")
    page.wait_for_url("**#tick=430")
    page.locator(".segments").click(position={"x": 0, "y": 5})
    assert tick_of(page) == 0


def test_it_plays_faster_and_stays_where_it_is_paused(page):
    page.keyboard.press("+")
    expect(page.locator(".speed")).to_have_text("2×")
    page.keyboard.press(" ")
    page.wait_for_function("document.getElementById('board').dataset.tick > 3")
    page.get_by_role("button", name="Pause").click()
    paused = tick_of(page)
    page.wait_for_timeout(300)
    assert tick_of(page) == paused


def test_a_key_shows_the_dead_squares(page):
    expect(page.locator(".dead").first).to_be_hidden()
    page.keyboard.press("d")
    expect(page.locator(".dead").first).to_be_visible()


def test_the_theme_survives_a_reload(page):
    light = page.evaluate(BACKGROUND)
    page.keyboard.press("t")
    dark = page.evaluate(BACKGROUND)
    page.reload()
    assert page.evaluate(BACKGROUND) == dark != light


def test_a_hash_set_from_outside_beats_the_pages_own(page):
    page.evaluate("() => { window.setTimeout = (run) => { window.due = run } }")
    page.keyboard.press("ArrowRight")
    page.evaluate("() => { location.hash = 'tick=100'; due() }")
    at_tick(page, 100)


@pytest.mark.parametrize(("tick", "key"), [(430, "Escape"), (320, "w")])
def test_the_winning_line_goes_back_to_where_it_was_entered(episode, open_page, tick, key):
    page = open_page(f"{page_url(episode)}#tick={tick}")
    page.keyboard.press("w")
    assert tick_of(page) == 394
    page.keyboard.press(key)
    assert tick_of(page) == tick


def test_a_link_opens_what_was_shown(episode, open_page):
    page = open_page(page_url(episode), permissions=["clipboard-read", "clipboard-write"])

    def follow_link():
        page.get_by_role("button", name="Link").click()
        expect(page.locator("#share")).to_have_text("Copied the link.")
        link = page.evaluate("navigator.clipboard.readText()")
        shown = [(it.inner_text("#card"), drawn(it)) for it in (page, open_page(link))]
        assert shown[0] == shown[1]
        return link.partition("#")[2]

    page.locator(".level").nth(3).click()
    assert follow_link() == "tick=161&level=4"
    page.keyboard.press("ArrowLeft")
    assert follow_link() == "tick=161"
    for key in ("End", "w", "ArrowRight"):
        page.keyboard.press(key)
    assert follow_link().startswith("tick=430&line=")


def test_a_lost_level_that_the_clock_stopped(open_page):
    page = open_page(viewed(LEAGUE))
    page.keyboard.press("End")
    expect(page.locator(".headline")).to_have_text("Stopped by the clock")
    expect(page.locator(".level[aria-current]")).to_contain_text("stopped by the clock")
    expect(page.get_by_role("button", name="Stopped, level 3, tick 138")).to_be_visible()
    assert "out of steps" not in page.inner_text("#viewer").lower()


@pytest.mark.parametrize(
    ("moves", "settings", "headline", "stop"),
    [
        ("U", {}, "Stopped by a fault", "a fault"),
        ("U", {"max_turns": 1}, "Stopped by the turn cap", "the turn cap"),
        ("U", {"level_turn_cap": 1}, "Out of steps", "a fault"),
        ("RRRR", {}, "Solved", "a fault"),
    ],
)
def test_the_last_step_says_what_stopped_the_episode(open_page, moves, settings, headline, stop):
    game = episode_of(open_room(), open_room(), **settings)
    game.play(plan(moves))
    game.stop(EndRule.FAULT)
    page = open_page(page_url(game))
    page.keyboard.press("End")
    expect(page.locator(".headline")).to_have_text(headline)
    expect(page.locator("#card")).to_contain_text(f"by {stop}")


def test_a_league_replay_with_a_fallback_turn(open_page):
    # Turn 5, whose one push lost level 2, is given to the league's fallback solver.
    header = b"\x02\x47\0\0\0\x05\0\x01\0"
    replay = LEAGUE.replace(header + b"\1", header + b"\2")
    page = open_page(viewed(replay.replace(b'"fallbackTurns":0', b'"fallbackTurns":1')))
    page.get_by_role("button", name="No usable reply, level 2").click()
    assert tick_of(page) == 72
    expect(page.locator("#card")).to_contain_text("The fallback solver, pusher, played this turn")
    expect(page.locator(".level[aria-current]")).to_contain_text("no usable reply")
    expect(page.get_by_role("button", name="The fallback's fatal push, level 2")).to_have_count(1)
    expect(page.locator(".turn[aria-current] .push")).not_to_have_attribute("data-kind", "fatal")


def test_winnable_is_said_only_when_the_moves_are_enough(late_loss, open_page):
    page = open_page(with_out_of_time(late_loss))
    for tick, words in [
        (20, "move 20, 180 left.*Still winnable"),
        (425, "Still winnable"),
        (600, "move 170, 30 left.*may not be enough"),
        (614, "move 184, 16 left.*Too few moves for the winning line"),
        (615, "before that push, 16 moves left: too few"),
    ]:
        go_to(page, tick)
        expect(page.locator("#card")).to_contain_text(re.compile(words))
    page.clock.install()
    page.keyboard.press("w")
    page.clock.run_for(30_000)
    expect(page.locator("#card")).to_contain_text(re.compile("too late.*only 16 moves left"))


def test_out_of_time_is_exact(late_loss, open_page):
    page = open_page(with_out_of_time(late_loss, outOfTime=600))
    for tick, headline in [(599, "Still winnable"), (600, "Too few moves left")]:
        go_to(page, tick)
        expect(page.locator(".headline")).to_have_text(headline)


def test_fewer_moves_left_than_pushes(open_page):
    game = episode_of(open_room(), level_turn_cap=1)
    game.play(plan())
    page = open_page(f"{page_url(game)}#tick=18")
    expect(page.locator("#card")).to_contain_text("2 moves left: too few to solve it")


def test_arrows_are_on_the_board_where_they_apply(page):
    for tick in (288, 395):  # a slow push, and a fatal one
        go_to(page, tick)
        assert cells(page, ".arrow") == []
        (stood,) = cells(page, ".ghost")
        page.get_by_role("button", name="Best pushes").click()
        arrows, (_, standing) = cells(page, ".arrow"), drawn(page)
        assert tick_of(page) == tick - 1 and stood in standing
        assert arrows and set(arrows) <= set(standing)
    assert arrows == [72, 75]


def test_a_tap_on_a_phone_shows_the_board_and_the_verdict(episode, open_page):
    page = open_page(page_url(episode), **PHONE)
    fatal = page.get_by_role("button", name="FATAL PUSH, level").all()
    expect(fatal[0]).to_be_in_viewport(ratio=1)
    targets = [*fatal, page.locator(".level").nth(3), page.locator(".move").first]
    for target, tick in zip(targets, [161, 266, 294, 395, 161, 162], strict=True):
        target.tap()
        assert tick_of(page) == tick
        for part in ("#board", "#card"):
            expect(page.locator(part)).to_be_in_viewport(ratio=0.99)


def test_no_marker_covers_another(open_page):
    game = episode_of(open_room(), *[level("#####", "#@$.#", "#####")] * 3, open_room())
    for turn in [None] * 10 + [plan("R")] * 3 + [None] * 10:
        game.play(turn)
    page = open_page(page_url(game))
    page.set_viewport_size(PHONE["viewport"])
    expect(page.locator(".marker")).to_have_count(25)
    page.locator(".markers").scroll_into_view_if_needed()
    page.wait_for_function(
        """() => [...document.querySelectorAll(".marker")].every((marker) => {
          const { left, right, top } = marker.getBoundingClientRect();
          const hit = (x) => document.elementFromPoint(x, top + 5)?.closest(".marker") === marker;
          return right - left > 12 && hit(left + 1.5) && hit(right - 1.5);
        })"""
    )


def test_the_keys_are_listed(page):
    keys = page.get_by_label("Keys")
    expect(keys).to_be_hidden()
    page.get_by_role("button", name="Keys").click()
    expect(keys).to_be_in_viewport(ratio=1)
    expect(keys).to_contain_text("Shift+→Next turn")
    page.keyboard.press("Escape")
    expect(keys).to_be_hidden()
    page.keyboard.press("?")
    expect(keys).to_be_visible()


@pytest.mark.parametrize(("motion", "slides"), [("reduce", False), ("no-preference", True)])
def test_reduced_motion(episode, open_page, motion, slides):
    page = open_page(page_url(episode), reduced_motion=motion)
    page.keyboard.press("ArrowRight")
    duration = page.eval_on_selector(".cog", "it => getComputedStyle(it).transitionDuration")
    assert (duration != "0s") == slides


@pytest.mark.parametrize(("width", "height"), [(360, 700), (480, 320), (800, 600), (1280, 720)])
def test_hostile_text_stays_text_and_fits(open_page, width, height):
    game = episode_of(open_room(), level("#####", "#@$.#", "#####", title=HOSTILE[0]))
    game.player = PlayerInfo(label=HOSTILE[1])
    for text in HOSTILE:
        game.play(Plan(say=text, notes=text, invalid=8, overflow=2))
    game.play(None, misses=(Miss.CUT_OFF, Miss.REFUSAL))
    game.stop(EndRule.FAULT, HOSTILE[3])
    page = open_page(page_url(game), viewport={"width": width, "height": height})
    assert (
        page.locator(".say").all_text_contents()
        == HOSTILE
        == page.locator(".notes bdi").all_text_contents()
    )
    expect(page.locator(".policy")).to_have_text(HOSTILE[1][:64])
    expect(page.locator(".levels")).to_contain_text(HOSTILE[0])
    expect(page.locator(".turns")).to_contain_text("dropped: 2 entries: only the first 8")
    expect(page.locator(".turns")).to_contain_text("cut off at the token limit, then refusal")
    expect(page.locator(".marker[data-kind=missed]")).to_have_attribute("data-tick", "81")
    assert page.evaluate("window.hacked") is None and len(page.requested) == 1
    assert page.evaluate(
        "[document.documentElement, feed, scoreboard].every(it => it.scrollWidth <= it.clientWidth)"
    )


def test_the_longest_page_is_small_and_its_seed_exact(open_page):
    game = new_episode(2**63 - 1)
    while not game.done:
        game.play(plan(*[{"do": "wait"}] * 8, say="📦" * 140, notes="<" * 320))
    page = open_page(page_url(game))
    assert len(game.hashes) == 1200 and Path("out/replay.html").stat().st_size < 300_000
    expect(page.locator(".about")).to_contain_text("seed 9223372036854775807")


def test_an_episode_with_no_turn(open_page):
    game = new_episode(1)
    game.stop(EndRule.FAULT, "the provider gave no answer")
    page = open_page(page_url(game))
    page.keyboard.press("]")
    expect(page.locator(".ending")).to_contain_text("the provider gave no answer")
