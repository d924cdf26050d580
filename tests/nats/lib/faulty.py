"""faulty.py MODE PORT [SERVER_PORT]: a bad server, or a bad way to the test's own.

mute    asks for TLS and then says nothing
deaf    passes everything on, but drops answers from the stream's 50th on in its first connection,
        and cuts that connection a moment later
lossy   passes everything on but one message, as a cluster may when it changes its leader
"""
import re
import select
import socket
import sys
import time

listener = socket.create_server(("127.0.0.1", int(sys.argv[2])))
print("ready", flush=True)


MESSAGE = re.compile(rb"HPUB items\S* \S+\.5\d \d+ \d+\r\n.*?}\r\n", re.S)


def relay(client, is_deaf, is_lossy):
    cut_at = None
    with client, socket.create_connection(("127.0.0.1", int(sys.argv[3]))) as server:
        while cut_at is None or time.monotonic() < cut_at:
            for end in select.select([client, server], [], [], 0.05)[0]:
                data = end.recv(1 << 16)
                if not data:
                    return
                if is_lossy and end is client and MESSAGE.search(data):
                    data, is_lossy = MESSAGE.sub(b"", data, 1), False
                    print("dropped", flush=True)
                if is_deaf and cut_at is None and end is server and b'"seq":50}' in data:
                    cut_at = time.monotonic() + 0.2
                    print("dropped", flush=True)
                if end is client or cut_at is None:
                    (server if end is client else client).sendall(data)


clients = []
while True:
    clients.append(listener.accept()[0])
    if sys.argv[1] == "mute":
        clients[-1].sendall(b'INFO {"tls_required":true,"max_payload":1000,"headers":true}\r\n')
    else:
        relay(clients[-1], *(len(clients) == 1 and sys.argv[1] == mode for mode in ("deaf", "lossy")))
