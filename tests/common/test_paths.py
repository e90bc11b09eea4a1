"""Paths in relation to each other, with Windows' drives among them."""

import posixpath
from pathlib import PurePosixPath, PureWindowsPath
from random import Random

from sokoban_ladder.common.paths import link_to, without_common_parent


def test_paths_with_one_root_are_related_as_the_standard_library_relates_them():
    random = Random(0)
    for _ in range(200):
        names = (random.choices("ab", k=random.randrange(4)) for _ in range(2))
        one, other = paths = [PurePosixPath("/", *parts) for parts in names]
        top = posixpath.commonpath(paths)
        shortened = [str(path) for path in without_common_parent(paths)]
        assert shortened == [posixpath.relpath(path, top) for path in paths]
        assert link_to(one, other) == posixpath.relpath(one, other)


def test_folders_on_two_drives_keep_their_whole_paths():
    paths = [PureWindowsPath(r"C:\runs\a"), PureWindowsPath(r"D:\runs\a")]
    assert without_common_parent(paths) == paths


def test_a_link_is_absolute_only_to_another_drive():
    target = PureWindowsPath(r"D:\my runs\a")
    assert link_to(target, PureWindowsPath(r"D:\report")) == "../my%20runs/a"
    assert link_to(target, PureWindowsPath(r"C:\report")) == "file:///D:/my%20runs/a"
