"""Which reports make a story, and what they say of each other's sentences.

`membership` groups reports, `counterparts` keeps what one report says of a sentence, `judged`
weighs all the reports, `verdicts` words the result, and `summary` sums up the story. Like all
rules, these do no I/O, and may import only other rules, `schemas`, `text`, `errors`, `identity`
and `limits`.
"""
