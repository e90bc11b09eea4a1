"""The kinds of task. Each says what is played, and what is made of the results."""
