"""The HTTP, WebSocket and MCP interface, and the desk's static files.

`app` assembles the route modules. A request passes `guard` (Host, Origin and size), `callers` (who
it is from) and `permissions` (who may call what) before its route runs. This package may import any
other except `cli` and `training`.
"""
