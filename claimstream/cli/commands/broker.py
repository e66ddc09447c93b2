"""`broker`: runs a local Apache Kafka."""

import os

from claimstream.cli import console
from claimstream.cli.ports import listen
from claimstream.downloads import maven
from claimstream.errors import SetupError
from claimstream.settings import Settings
from claimstream.streams import local_broker


def broker(settings: Settings, port: int) -> None:
    """Replace this process with the broker, so that signals reach it and no child is left."""
    folder = settings.home / "kafka"
    listen("127.0.0.1", port).close()
    try:
        with listen("127.0.0.1", 0) as spare:
            command = local_broker.prepare(folder, port, controller_port=spare.getsockname()[1])
        console.tell(f"Starting Kafka {maven.KAFKA_VERSION}: use --kafka 127.0.0.1:{port}")
        os.chdir(folder)
        os.execv(command[0], command)
    except OSError as error:
        raise SetupError(f"cannot run a broker in {folder}: {error.strerror}") from error
