"""The game as a Coworld server: one seat, any number of spectators, one episode."""
