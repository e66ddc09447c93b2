"""The topology, with a way to step in."""

from dataclasses import replace

from claimstream.streams.topology import TOPOLOGY


def with_hook(name, hook, **changes):
    """The real topology, with `hook` awaited on each task that reaches one stage."""

    def hooked(stage):
        async def handle(tasks, context):
            for task in tasks:
                await hook(task)
            return await stage.handle(tasks, context)

        return replace(stage, handle=handle, **changes)

    return [hooked(stage) if stage.name == name else stage for stage in TOPOLOGY]
