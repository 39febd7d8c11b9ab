"""A Ray cluster of two nodes on 127.0.0.1. It prints where it is, and ends when its standard input does."""

import json
import os
import socket
import sys

from ranker.batch.ray_session import LOOPBACK_VARIABLES, NO_TPU, without_dashboard


def main():
    if [name for _, name in socket.if_nameindex() if name != "lo"]:
        sys.exit("run this in a network namespace that has only loopback")
    os.environ.update(LOOPBACK_VARIABLES, RAY_raylet_start_wait_time_s="90", RAY_worker_niceness="0")
    from ray.cluster_utils import Cluster

    node = {"num_cpus": 1, "node_ip_address": "127.0.0.1", "resources": NO_TPU}
    # A dead node refuses a check at once, whereas one on a busy machine may be slow to answer.
    health = {"health_check_period_ms": 1000, "health_check_timeout_ms": 60_000, "agent_register_timeout_ms": 90_000}
    cluster = Cluster()
    try:
        with without_dashboard():
            nodes = [cluster.add_node(**node, include_dashboard=False, _system_config=health), cluster.add_node(**node)]
        raylets = [node.all_processes["raylet"][0].process.pid for node in nodes]
        sys.stdout.write(json.dumps({"address": cluster.address, "raylets": raylets}) + "\n")
        sys.stdout.flush()
        sys.stdin.read()
    finally:
        cluster.shutdown()


if __name__ == "__main__":
    main()
