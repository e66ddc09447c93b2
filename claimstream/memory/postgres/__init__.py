"""The database itself: connections, the embedded server, migrations, locks and backups.

May import the layers below `memory`. The rest of `memory` is built on this package, so it imports
none of its siblings.
"""
