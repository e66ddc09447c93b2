"""Fetches Apache Kafka with Maven, and prepares a single broker on loopback."""

import base64
import os
import re
import shutil
import subprocess
import uuid
from pathlib import Path

from claimstream.downloads import conda_forge, storage
from claimstream.errors import SetupError

KAFKA_VERSION = "4.1.1"
LEAST_JAVA = 17

_POM = f"""<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>claimstream</groupId><artifactId>broker</artifactId><version>1</version>
  <dependencies>
    <dependency>
      <groupId>org.apache.kafka</groupId><artifactId>kafka_2.13</artifactId>
      <version>{KAFKA_VERSION}</version>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId><artifactId>slf4j-simple</artifactId><version>1.7.36</version>
    </dependency>
  </dependencies>
</project>
"""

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


def find_java() -> Path:
    """The system's Java if it is new enough, and otherwise one from conda-forge."""
    if found := shutil.which("java"):
        about = [found, "-XshowSettings:properties", "-version"]
        output = subprocess.run(about, capture_output=True, text=True).stderr
        version = re.search(r"java\.specification\.version = (\d+)", output)
        home = re.search(r"java\.home = (.+)", output)
        if version and home and int(version[1]) >= LEAST_JAVA:
            return Path(home[1], "bin", "java")
    return conda_forge.install("java-21", "openjdk 21.*", "maven") / "lib" / "jvm" / "bin" / "java"


def kafka_libraries(java: Path) -> Path:
    """The folder of Kafka's jars, which Maven downloads on first use."""
    name = f"kafka-{KAFKA_VERSION}"
    with storage.installing(name) as prefix:
        if prefix:
            maven = shutil.which("mvn")
            maven = maven or str(
                conda_forge.install("java-21", "openjdk 21.*", "maven") / "bin/mvn"
            )
            prefix.mkdir()
            (prefix / "pom.xml").write_text(_POM)
            goal = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"
            command = [maven, "--batch-mode", "--quiet", goal, "-DoutputDirectory=libs"]
            # Maven's own repository is in the account's home folder, which may not exist.
            command.append(f"-Dmaven.repo.local={prefix / 'repository'}")
            variables = {"JAVA_HOME": str(java.parent.parent), "MAVEN_OPTS": _maven_options()}
            run_program(command, prefix, "download Kafka", **variables)
            shutil.rmtree(prefix / "repository")
    return storage.cache_folder() / name / "libs"


def _maven_options() -> str:
    """conda-forge's Java knows nothing of certificates that were added to the system."""
    stores = map(Path, ("/etc/ssl/certs/java/cacerts", "/etc/pki/java/cacerts"))
    trust = [f"-Djavax.net.ssl.trustStore={store}" for store in stores if store.exists()]
    return " ".join([*trust[:1], os.environ.get("MAVEN_OPTS", "")])


def run_program(command: list[str], folder: Path, purpose: str, **variables: str) -> None:
    """Run a Java tool in the folder. Raises SetupError, with the start of its output."""
    result = subprocess.run(
        command, cwd=folder, env=os.environ | variables, capture_output=True, text=True
    )
    if result.returncode:
        cause = " ".join((result.stdout + result.stderr).strip().splitlines()[:2])
        raise SetupError(f"cannot {purpose}: {cause}")


def prepare_broker(folder: Path, port: int, controller_port: int) -> list[str]:
    """Install Kafka and format `folder` if need be. Return the command to run in that folder."""
    java = find_java()
    command = [str(java), "-Xmx512m", "-cp", f"{kafka_libraries(java)}/*"]
    command.append("-Dorg.slf4j.simpleLogger.defaultLogLevel=error")
    folder.mkdir(parents=True, exist_ok=True)
    properties = _PROPERTIES.format(port=port, controller_port=controller_port)
    (folder / "server.properties").write_text(properties)
    if not (folder / "data" / "meta.properties").exists():
        cluster = base64.urlsafe_b64encode(uuid.uuid4().bytes).decode().rstrip("=")
        tool = ["kafka.tools.StorageTool", "format", f"--cluster-id={cluster}"]
        run_program(
            [*command, *tool, "--config=server.properties"], folder, "format Kafka's storage"
        )
    return [*command, "kafka.Kafka", "server.properties"]
