"""1,000 checks while gateways, workers, the broker and the database are killed."""

from benchmarks.harness import installation, report
from tests.support.faults import FaultRun
from tests.support.kafka import Broker

CHECKS = 1000


def main() -> None:
    with installation() as memory:
        report(mode="embedded", **FaultRun(memory).run(CHECKS))
    with installation() as owner:
        broker = Broker(owner)
        broker.start()
        with installation(KAFKA=broker.address) as memory:
            report(mode="kafka", **FaultRun(memory, broker).run(CHECKS))


if __name__ == "__main__":
    main()
