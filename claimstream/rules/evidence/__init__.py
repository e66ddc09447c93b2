"""Which passages to read for a claim, and what each shows.

`selection` chooses the passages, `stance` sets each against the claim, and `second_opinion`
prepares the large NLI model's reading. Like all rules, these do no I/O, and may import only other
rules, `schemas`, `text`, `errors`, `identity` and `limits`.
"""
