"""Prepares a single Apache Kafka broker on loopback, for tests and for trying things out."""

import base64
import os
import re
import shutil
import subprocess
import uuid
from pathlib import Path

from claimstream import programs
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


def prepare(folder: Path, port: int, controller_port: int) -> list[str]:
    """Install Kafka and format `folder` if need be. Return the command to run in that folder."""
    java = _java()
    command = [str(java), "-Xmx512m", "-cp", f"{_libraries(java)}/*"]
    command.append("-Dorg.slf4j.simpleLogger.defaultLogLevel=error")
    folder.mkdir(parents=True, exist_ok=True)
    properties = _PROPERTIES.format(port=port, controller_port=controller_port)
    (folder / "server.properties").write_text(properties)
    if not (folder / "data" / "meta.properties").exists():
        cluster = base64.urlsafe_b64encode(uuid.uuid4().bytes).decode().rstrip("=")
        tool = ["kafka.tools.StorageTool", "format", f"--cluster-id={cluster}"]
        _call([*command, *tool, "--config=server.properties"], folder, "format Kafka's storage")
    return [*command, "kafka.Kafka", "server.properties"]


def _java() -> Path:
    if found := shutil.which("java"):
        about = [found, "-XshowSettings:properties", "-version"]
        output = subprocess.run(about, capture_output=True, text=True).stderr
        version = re.search(r"java\.specification\.version = (\d+)", output)
        home = re.search(r"java\.home = (.+)", output)
        if version and home and int(version[1]) >= LEAST_JAVA:
            return Path(home[1], "bin", "java")
    return programs.install("java-21", "openjdk 21.*", "maven") / "lib" / "jvm" / "bin" / "java"


def _libraries(java: Path) -> Path:
    name = f"kafka-{KAFKA_VERSION}"
    with programs.installing(name) as prefix:
        if prefix:
            maven = shutil.which("mvn")
            maven = maven or str(programs.install("java-21", "openjdk 21.*", "maven") / "bin/mvn")
            prefix.mkdir()
            (prefix / "pom.xml").write_text(_POM)
            goal = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"
            command = [maven, "--batch-mode", "--quiet", goal, "-DoutputDirectory=libs"]
            variables = {"JAVA_HOME": str(java.parent.parent), "MAVEN_OPTS": _maven_options()}
            _call(command, prefix, "download Kafka", **variables)
    return programs.cache_folder() / name / "libs"


def _maven_options() -> str:
    """conda-forge's Java knows nothing of certificates that were added to the system."""
    stores = map(Path, ("/etc/ssl/certs/java/cacerts", "/etc/pki/java/cacerts"))
    trust = [f"-Djavax.net.ssl.trustStore={store}" for store in stores if store.exists()]
    return " ".join([*trust[:1], os.environ.get("MAVEN_OPTS", "")])


def _call(command: list[str], folder: Path, purpose: str, **variables: str) -> None:
    result = subprocess.run(
        command, cwd=folder, env=os.environ | variables, capture_output=True, text=True
    )
    if result.returncode:
        cause = " ".join((result.stdout + result.stderr).strip().splitlines()[:2])
        raise SetupError(f"cannot {purpose}: {cause}")
