"""Fits the small models and measures the product, from folders of labelled data.

`data` reads the sets, and `bench` runs the stages' own code on them. `recipes` says how each model
is fitted, for `claimstream train`, and `evaluation` how each task is measured, for `eval`.

It may import any package but `cli` and `gateway`, and only `cli` imports it.
"""
