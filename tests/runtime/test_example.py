import os
import sys

from support import ORDERS, run


def test_the_coordinator(orders):
    environment = os.environ | {"PYTHONPATH": str(orders.package.parent)}
    output = run(sys.executable, ORDERS.parent / "coordinator.py", env=environment)
    for expected in (
        "Retrying look_up",
        "INCOMPLETE: 1 of 3",
        '"shipments" FAILED (transient)',
        '"orders" finished and found data',
        '"returns" finished and found nothing',
        "before the gap: ['S-1']",
        "process_refund is blocked",
        "reached the service: 1",
    ):
        assert expected in output
