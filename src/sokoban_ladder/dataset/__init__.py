"""This package makes training data: the requests that a model gets, with the solver's answers."""
