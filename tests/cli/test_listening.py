import asyncio
import socket
from contextlib import ExitStack

import uvloop

from gradrill.cli.listening import doors, listen


def test_a_crowd_is_let_in_within_a_few_turns_of_the_loop():
    async def turns_to_accept(listener, count):
        loop, accepted, turns = asyncio.get_running_loop(), [], 0

        class Visit(asyncio.Protocol):
            def connection_made(self, transport):
                accepted.append(transport.close())

        servers = [await loop.create_server(Visit, sock=door) for door in doors(listener)]
        while len(accepted) < count:
            await asyncio.sleep(0)
            turns += 1
        for server in servers:
            server.close()
        return turns

    with ExitStack() as stack:
        listener = stack.enter_context(listen("127.0.0.1", 0))
        for _ in range(100):
            stack.enter_context(socket.create_connection(listener.getsockname()))
        assert uvloop.run(turns_to_accept(listener, 100)) < 10
