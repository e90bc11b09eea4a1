import os
from pathlib import Path

import pytest

from sokoban_ladder.common.errors import InputError
from sokoban_ladder.common.files import write_whole, writing


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else():
    Path("file").write_text("old")
    with pytest.raises(KeyboardInterrupt), writing(Path("file"), replace=True) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert [(it.name, it.read_text()) for it in Path().iterdir()] == [("file", "old")]


def test_a_file_is_on_disk_before_it_takes_its_name(monkeypatch):
    at_sync = []

    def note(descriptor):
        at_sync.append((os.fstat(descriptor).st_size, Path("file").exists()))

    monkeypatch.setattr(os, "fsync", note)
    write_whole(Path("file"), "whole", replace=True)
    assert at_sync == [(len("whole"), False)]


def test_links_and_devices_are_never_replaced():
    os.mkfifo("pipe")
    Path("link").symlink_to("file")
    write_whole(Path("link"), "new", replace=True)
    with pytest.raises(InputError, match="a folder or a device"):
        write_whole(Path("pipe"), "new", replace=True)
    assert (
        Path("link").is_symlink() and Path("file").read_text() == "new" and Path("pipe").is_fifo()
    )
