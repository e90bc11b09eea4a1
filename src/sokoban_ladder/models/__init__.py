"""This package asks a language model, and returns its answer or its failure with the cost.

`exchange` defines a request and an answer. `connection` stacks the wrappers through which a request
passes: they resend it, watch the server, record it, time it and hold it to the budget. Last, the
`Client` sends it once, in the form that one of the `adapters` gives it. `saved` reads answers that
someone else got from a model.
"""
