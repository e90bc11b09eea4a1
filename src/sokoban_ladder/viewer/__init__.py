"""This package is the replay viewer. Python works out each frame and verdict; the page draws it."""
