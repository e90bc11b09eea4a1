"""Ask a language model: messages in, and an answer, a miss or a failure out, with its cost.

A request passes through `with_repeats`, which alone repeats, then the transcript, any `TimeLimiter`
and the budget. Last, the `Client` sends it once through its protocol's adapter.
"""
