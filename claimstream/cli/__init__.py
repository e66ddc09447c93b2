"""The `claimstream` command.

`main` lists the commands, `arguments` declares their options and help, and `commands` does their
work. The other modules are helpers that commands share, such as `console` and `render` for output,
`running` for signals and exit codes, and `remote` for a server that the user has signed in to.

This is the top layer: it may import any other package, and none imports it.
"""
