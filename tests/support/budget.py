"""What the files named test_budget.py share."""

O3_USAGE = {"input_tokens": 3000, "input_tokens_details": {"cached_tokens": 2000}}
O3_CHAT_USAGE = {"prompt_tokens": 3000, "prompt_tokens_details": {"cached_tokens": 2000}}
