"""The work of each command, with related commands in one module.

A module here is imported only when its command runs. It may import the helpers in `cli` and any
other package, but not `cli.main` or `cli.arguments`. A coroutine that returns False has reported
its problems, and the command then exits with status 1.
"""
