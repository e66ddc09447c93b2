"""Prepares a single Apache Kafka broker on loopback, for tests and for trying things out."""

import base64
import uuid
from pathlib import Path

from claimstream.downloads import maven

_PROPERTIES = """process.roles=broker,controller
node.id=1
listeners=PLAINTEXT://127.0.0.1:{port},CONTROLLER://127.0.0.1:{controller_port}
controller.quorum.voters=1@127.0.0.1:{controller_port}
controller.listener.names=CONTROLLER
log.dirs=data
num.partitions=4
offsets.topic.num.partitions=4
offsets.topic.replication.factor=1
transaction.state.log.replication.factor=1
transaction.state.log.min.isr=1
group.initial.rebalance.delay.ms=0
"""


def prepare(folder: Path, port: int, controller_port: int) -> list[str]:
    """Install Kafka and format `folder` if need be. Return the command to run in that folder."""
    java = maven.find_java()
    command = [str(java), "-Xmx512m", "-cp", f"{maven.kafka_libraries(java)}/*"]
    command.append("-Dorg.slf4j.simpleLogger.defaultLogLevel=error")
    folder.mkdir(parents=True, exist_ok=True)
    properties = _PROPERTIES.format(port=port, controller_port=controller_port)
    (folder / "server.properties").write_text(properties)
    if not (folder / "data" / "meta.properties").exists():
        cluster = base64.urlsafe_b64encode(uuid.uuid4().bytes).decode().rstrip("=")
        tool = ["kafka.tools.StorageTool", "format", f"--cluster-id={cluster}"]
        maven.run_program(
            [*command, *tool, "--config=server.properties"], folder, "format Kafka's storage"
        )
    return [*command, "kafka.Kafka", "server.properties"]
