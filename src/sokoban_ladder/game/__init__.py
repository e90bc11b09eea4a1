"""The ladder: plans, replies, turns and the score. It knows no clock, network or solver."""
