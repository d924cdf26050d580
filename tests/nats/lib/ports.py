"""Prints free ports on loopback, below those that the kernel hands out by itself."""
import random
import socket
import sys

held = []
while len(held) < int(sys.argv[1]):
    probe = socket.socket()
    try:
        probe.bind(("127.0.0.1", random.randrange(12000, 32000)))
        held.append(probe)
    except OSError:
        probe.close()
for probe in held:
    # A connection that lingers keeps other tests from picking the port, but not a server from using it.
    probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    probe.listen()
    with socket.create_connection(probe.getsockname()):
        probe.accept()[0].close()
print(*(probe.getsockname()[1] for probe in held))
