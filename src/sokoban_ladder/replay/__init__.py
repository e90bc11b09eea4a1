"""A replay is levels and plans. Playing it again checks everything else in it."""
