"""The decisions that the stages make, as pure functions, grouped by subject.

`calibration` holds the thresholds on the models' outputs, `linear` the small fitted models, and
`llm_answers` the forms of LLMs' answers. Rules do no I/O. They may import each other, `schemas`,
`text`, `errors`, `identity` and `limits`.
"""
