"""A worker that holds its share of refunds in each conversation, once it is told to start."""

import sys

from orders_errors import GuardMemory, TransientFailure
from orders_errors.adapters.redis import RedisStore
from redis import Redis

socket, worker, conversations, refunds = sys.argv[1:]
memory = GuardMemory(store=RedisStore(Redis(unix_socket_path=socket)))
lost = TransientFailure("The bank did not answer", effect="unknown")
print("ready", flush=True)
for conversation in range(int(conversations)):
    sys.stdin.readline()
    for number in range(int(refunds)):
        arguments = {"order_id": f"{worker}-{number}"}
        memory.record("process_refund", lost, conversation=str(conversation), arguments=arguments)
    print("done", flush=True)
