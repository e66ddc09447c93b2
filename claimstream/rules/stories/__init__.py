"""Which reports make a story, and what they say of each other's sentences.

`membership` groups reports, `counterparts` compares a clause with one report, `verdicts` weighs all
the reports, and `summary` sums up the story. Like all rules, these do no I/O, and may import only
other rules, `schemas`, `text`, `errors`, `identity` and `limits`.
"""
