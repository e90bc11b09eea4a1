"""Whoever decides a turn: a script, a model, or a player on a socket."""
