"""The Typer declaration of each command, grouped by the user's task. `cli.main` registers them.

A function's docstring is its text in --help. So that --help answers at once, these modules import
nothing slow at the top: each function imports its module of `cli.commands` when it runs.
"""
