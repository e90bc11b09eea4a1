import asyncio
from contextlib import suppress
from pathlib import Path
from random import Random

import pytest

from sokoban_ladder import generate_level
from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.files import MB, read_text
from sokoban_ladder.levels.collection import playable_levels
from sokoban_ladder.levels.level_files import Faulty, parse_collection, read_collection
from sokoban_ladder.rules.room import draw, read_board
from sokoban_ladder.search.solver import fewest_moves, fewest_pushes, pushes_in
from tests.support.data import DATA, GOOD_LEVELS, read_json

FILES = DATA / "level-files"
GOOD, FAULTY = read_json(FILES / "expected.json").values()
A, B = "#####\n#@$.#\n#####", "######\n#@ $.#\n######"


@pytest.mark.parametrize("path", sorted(FILES.glob("good/*")), ids=lambda path: path.name)
def test_every_spelling_gives_the_same_levels(path):
    for (title, _, *puzzle), expected in zip(read_collection(path), GOOD, strict=True):
        by_pushes, by_moves = fewest_pushes(*puzzle), fewest_moves(*puzzle)
        assert title == expected["title"] or path.name == "no-titles.txt"
        assert (by_pushes and pushes_in(by_pushes)) == expected["pushes"]
        assert (by_moves and len(by_moves)) == expected["moves"]
    assert [it[2:] for it in read_collection(path)] == [
        it[2:] for it in read_collection(GOOD_LEVELS)
    ]


@pytest.mark.parametrize(("name", "cause"), FAULTY.items())
def test_a_faulty_file_is_named_for_its_cause(name, cause):
    with pytest.raises(InputError, match=name) as refusal:
        playable_levels(FILES / "faulty" / name, 200)
    assert cause in str(refusal.value)


@pytest.mark.parametrize(
    "text",
    [
        f"One\n{A}\nTwo\n{B}",
        f"; One\n\n{A}\n\n; Two\n\n{B}\n",
        f"{A}\n; One\n\n{B}\n; Two\n",
        f"{A}\n\nOne\n\n{B}\n\nTwo\n",
        f"My set\n\n{A}\nOne\n\n{B}\nTwo",
        f"My set\n\nOne\n{A}\nAuthor: me\n\nTwo\n{B}\nAuthor: me\n",
        f"Title: One\nAuthor: me\n{A}\n\nTitle: Two\nAuthor: me\n{B}\n",
        f"Title: My set\n\n{A}\nTitle: One\n\n{B}\nTitle: Two\n",
        f"Title: My set\n\nOne\n{A}\n\nTwo\n{B}\n",
        f"; 1\n{A}\nTitle: One\nA fine level\n\n; Two\n{B}\n",
        f"One\n{A}\n-----\n\nTwo\n{B}\n=====\n",
        f"One\n{A}\n\nTwo\n{B}\n\nThat is all.",
        f"One\n{A}\n\nTwo\n{B}".replace("\n", "\r"),
        f"One\n{A}\n\nTwo\n{B}".replace("\n", "\n\t").replace(" ", "\xa0"),
        "One\n5#|#@$.#|5#|\n\nTwo\n2(3#)|#@-$.#|\n2(#2(#))",
    ],
)
def test_titles_and_layouts(text):
    puzzles = list(parse_collection(text))
    assert [it.title for it in puzzles] == ["One", "Two"]
    assert [it[2:] for it in puzzles] == [it[2:] for it in parse_collection(f"{A}\n\n{B}")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("#####\n#@$.#\n# x #\n#####", "unknown glyph 'x' on line 3"),
        ("#####\n#@$.#\n#\t#\n#####", "unknown glyph '\\t' on line 3"),
        ("5#|#@$x.#|5#", "unknown glyph 'x' on line 1"),
        ("#####\n#@ .#\n  $\n#####", "the cog can walk out"),
        ("###\n#@#\n#$#\n#.#\n" + "# #\n" * 124 + "###", "129 rows, limit 128"),
        ("###\n#@#\n###", "no crate"),
        ("99(99(99(99#)))", "over the limit"),
        ("(" * 50 + "#" + ")" * 50, "nest too deep"),
        ("#" * 1_000_000, "1 to 128 rows and columns"),
        ("##\n" * 5000, "1 to 128 rows and columns"),
    ],
    ids=lambda value: value[:20],
)
def test_a_faulty_level_is_one_error_and_the_next_is_read(text, cause):
    faulty, good = parse_collection(f"{text}\n\n{A}")
    assert cause in faulty.cause
    assert not isinstance(good, Faulty)


def test_a_generated_level_keeps_its_coordinates():
    level = generate_level(7, 3, "medium")
    (puzzle,) = parse_collection("\n".join(level.rows))
    assert puzzle[2:] == (level.room, level.start)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", ["é", "Größe – “très” à Zürich", f"; Café\n{A}", "Don’t — €5"])  # noqa: RUF001
def test_text_is_read_as_it_was_saved(text, encoding):
    Path("file").write_bytes(text.encode(encoding))
    assert read_text(Path("file"), MB) == text


def test_utf_8_is_never_taken_for_something_else():
    chance = Random(0)
    for _ in range(500):
        words = [
            "".join(chance.choices("aeséüñßж箱📦→°£", k=chance.randint(1, 4))),
            "push",
            A,
            "coding: cp1252",
        ]
        text = " ".join(chance.choices(words, k=chance.randint(1, 6)))
        Path("file").write_bytes(text.encode())
        assert read_text(Path("file"), MB) == text


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"#" * (16 * MB + 1), "over the limit of 16 MB"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not a text file"),
        (b'<?xml version="1.0"?>\n<SokobanLevels><Level>', "line 2: damaged XML"),
        (b'<?xml version="1.0"?><!DOCTYPE a [<!ENTITY b "c">]><a/>', "entities are not read"),
        (b"####\n#@*#\n####", "solved already"),
        (b"#####\n#$@.#\n#####", "no solution"),
    ],
    ids=lambda value: value[:12],
)
def test_refused_files(content, cause):
    Path("file").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        playable_levels(Path("file"), 200)


def test_a_level_must_fit_the_step_budget():
    assert playable_levels(GOOD_LEVELS, 13, [0]).levels[0].opt_pushes == 3
    with pytest.raises(InputError, match="it takes 13 moves, and the step budget is 12"):
        playable_levels(GOOD_LEVELS, 12, [0])


def test_damaged_files_give_a_board_or_a_clear_error():
    chance, boards = Random(1), 0
    texts = [read_text(path, MB) for path in sorted(FILES.glob("good/*"))]
    for _ in range(3000):
        text = list(chance.choice(texts))
        for _ in range(chance.randint(1, 8)):
            at = chance.randrange(len(text))
            text[at : at + chance.randint(0, 3)] = chance.choice(["", *"#@$.*+ \n|()09²<>&\t\0é"])
        with suppress(InputError):
            for entry in parse_collection("".join(text)):
                if not isinstance(entry, Faulty):
                    boards += 1
                    assert read_board(draw(entry.room, entry.start)) == (entry.room, entry.start)
    assert boards > 1000


@pytest.mark.parametrize(
    ("declared", "saved", "title"),
    [
        ("windows-1251", "windows-1251", "Уровень"),
        ("Shift_JIS", "shift_jis", "倉庫番"),
        ("ISO-8859-1", "utf-8", "Café"),
        ("utf-8", "windows-1252", "Café"),
        ("utf-8", "utf-16", "Уровень"),
    ],
)
def test_an_slc_file_keeps_its_titles_in_any_encoding(declared, saved, title):
    Path("a.slc").write_text(
        f'<?xml version="1.0" encoding="{declared}"?><SokobanLevels><Level Id="{title}">'
        "<L>#####</L><L>#@$.#</L><L>#####</L></Level></SokobanLevels>",
        encoding=saved,
    )
    assert [it.title for it in read_collection(Path("a.slc"))] == [title]


def test_reading_a_collection_ends_when_its_task_is_cancelled():
    Path("levels").write_text("#####\n#@$.#\n#####\n")
    read = []

    async def cancelled_meanwhile():
        asyncio.current_task().cancel()  # as Ctrl-C does
        read.append(playable_levels(Path("levels"), 200))

    with pytest.raises(asyncio.CancelledError):
        asyncio.run(cancelled_meanwhile())
    assert read == []
