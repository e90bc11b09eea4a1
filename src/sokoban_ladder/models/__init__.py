"""Ask a language model: messages in, and an answer, a miss or a failure out, with its cost."""
