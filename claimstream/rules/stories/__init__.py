"""Which reports make a story, and what they say of each other's sentences.

`membership` groups reports. `pool` chooses which to read for a sentence, `counterparts` keeps what
one says, and `versions` counts who else has either version. `judged` weighs a clause, `verdicts`
words the result, and `summary` makes the story's table. Like all rules, these do no I/O, and may
import only other rules, `schemas`, `text`, `errors`, `identity` and `limits`.
"""
