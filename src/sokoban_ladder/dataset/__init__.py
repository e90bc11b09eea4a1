"""Training data: the requests that a model gets, answered by the solver."""
