"""Codecs, URLs and transports."""

import random

from harness import *


def prefixed(frame):
    return struct.pack(">I", len(frame)) + frame


def test_lines():
    with Server() as server:
        client = server.connect()
        port = client.getsockname()[1]
        assert exchange(client, b"a\r\n\n\0b\nlast") == b"a\n\n\0b\nlast\n"
        server.expect("^closed$")
        assert server.lines[1:] == [f"opened 127.0.0.1:{port}", "closed"]


def test_lines_of_every_length_in_one_read():
    lines = [bytes(65 + (size + n) % 50 for n in range(size)) for size in range(300)] + [b""] * 600 + [b"a\rb"] * 300
    random.Random(1).shuffle(mixed := lines[:])
    with Server() as server:
        for order in lines, mixed:
            stream = b"".join(line + b"\r\n"[n % 3 > 0:] for n, line in enumerate(order))
            assert exchange(server.connect(), stream) == b"".join(line + b"\n" for line in order)


def test_nothing_follows_a_hang_up_or_a_long_line_in_the_same_read():
    with Server(max_frame=200) as server:
        before, after = b"a\n" * 100, b"/unwanted\n" * 100
        assert exchange(server.connect(), before + b"x" * 201 + b"\n" + after) == before
        assert exchange(server.connect(), before + b"/quit\n" + after) == before + b"bye\n"
        server.expect("^closed", 2)
    assert not server.count("unwanted")


def segments_received(client):
    return struct.unpack_from("I", client.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, 160), 152)[0]


def test_a_broadcast_is_gathered_for_each_connection():
    with Server() as server:
        clients = [server.connect() for _ in range(20)]
        turn = b"".join(b"/to %s\n" % ask(client, b"/id") for client in clients)
        before = list(map(segments_received, clients))
        server.connect().sendall(turn * 30)
        for client, earlier in zip(clients, before):
            assert read_exactly(client, 30 * 13) == b"from another\n" * 30
            assert 1 <= segments_received(client) - earlier <= 2


def test_a_frame_split_at_every_byte():
    for codec, stream in [("lines", b"ab\n\ncde\n"), ("semicolon", b"ab;;cde;"),
                          ("prefixed", prefixed(b"ab") + prefixed(b"") + prefixed(b"cde"))]:
        with Server(codec=codec) as server:
            client, other = server.connect(), server.connect()
            for byte in stream:
                client.sendall(bytes([byte]))
                for _ in range(2):  # the server has then had a whole round to read the byte
                    other.sendall(stream)
                    assert read_exactly(other, len(stream)) == stream
            assert exchange(client, b"") == stream


def test_many_frames_in_one_read_and_one_frame_in_many():
    frames = [b"%d" % n for n in range(50000)] + [b"y" * (5 << 20), b""]
    for codec, wrap in [("lines", lambda f: f + b"\n"), ("prefixed", prefixed), ("raw", bytes)]:
        with Server(codec=codec) as server:
            stream = b"".join(map(wrap, frames))
            assert exchange(server.connect(), stream) == stream


def test_a_length_of_4_gib_is_refused_at_once():
    with Server(codec="prefixed") as server:
        client = server.connect()
        client.sendall(prefixed(b"ok") + b"\xff\xff\xff\xff")
        assert read_to_end(client) == prefixed(b"ok")
        server.expect("^closed .*max_frame")


def test_max_frame():
    with Server(max_frame=5) as server:
        assert exchange(server.connect(), b"12345\r\n123456\nnever\n") == b"12345\n"
        endless = server.connect()
        endless.sendall(b"123456")
        assert read_to_end(endless) == b""
        server.expect("^closed .*max_frame", 2)
    with Server(max_frame=5, codec="raw") as server:
        assert exchange(server.connect(), b"1234567890ab") == b"1234567890ab"
    with Server(max_frame=5, codec="semicolon") as server:
        endless = server.connect()
        endless.sendall(b"x" * 2000)
        server.expect("^closed .*max_frame")


def test_an_end_in_mid_frame_is_not_orderly():
    with Server(codec="prefixed") as server:
        assert exchange(server.connect(), prefixed(b"whole")[:-1]) == b""
        server.expect("^closed .*middle of a frame")


def test_a_codec_skips_and_rejects():
    with Server(codec="semicolon") as server:
        assert exchange(server.connect(), b"  a; b;c!;d;") == b"a;b;rejected;"
        server.expect("^closed no shouting")
        client = server.connect()
        client.sendall(b"unsayable;")
        assert raises(ConnectionResetError, read_to_end, client)
        server.expect("^closed cannot say that")


def test_ipv6_and_names():
    with Server("tcp://localhost:0") as server:
        server.still_serves()
    if not raises(OSError, lambda: socket.create_server(("::1", 0), family=socket.AF_INET6)):
        with Server("tcp://[::1]:0") as server:
            server.still_serves()
            server.expect(r"^opened \[::1\]:\d+$")


def test_nothing_listens_beyond_the_address():
    with Server() as server:
        with socket.socket() as neighbour:
            neighbour.bind(("127.0.0.2", server.address[1]))  # fails beside a wildcard


def fails_to_start(pattern, url, **options):
    done = run(SERVER, f"--url={url}", *flags(options))
    assert done.returncode == 1 and re.search(pattern, done.stderr), done


def test_bad_urls_and_limits():
    for url, cause in [("", "must start with"), ("http://127.0.0.1:1", "must start with"),
                       ("tcp://:7000", "host is missing"), ("tcp://127.0.0.1", "port is missing"),
                       ("tcp://127.0.0.1:65536", "0 to 65535"), ("tcp://127.0.0.1:-0", "0 to 65535"),
                       ("tcp://127.0.0.1:0/x", "0 to 65535"), ("tcp://::1:0", "brackets"),
                       ("tcp://[::1:0", r"\] is missing"), ("unix:", "path is missing"),
                       ("unix:" + "x" * 108, "107 bytes"), ("unix:no/such", "No such file"),
                       ("tcp://" + "x" * 999, "too long"), ("tcp://[[]:1", "not a name")]:
        fails_to_start(cause, url)
    fails_to_start("max_frame must be", "tcp://127.0.0.1:0", max_frame=0)


def test_a_port_in_use():
    for url in ["tcp://127.0.0.1:0", "udp://127.0.0.1:0", "unix:taken"]:
        with Server(url) as server:
            fails_to_start(f"cannot listen on {server.url}: Address already in use", server.url)


def test_a_shared_port():
    with Server(reuse_port=True) as first, Server(first.url, reuse_port=True) as second:
        eventually(lambda: first.still_serves() or (first.count("opened") and second.count("opened")))


def test_a_unix_socket_is_cleaned_up_and_other_files_are_not():
    with Server("unix:socket") as server:
        server.process.kill()
        server.expect_exit(-signal.SIGKILL)
    with Server("unix:socket") as server:
        server.still_serves()
        fails_to_start("already in use", "unix:socket")
    assert not os.path.exists("socket")
    with open("precious", "w"):
        fails_to_start("unix:precious: the path exists, and is not a socket", "unix:precious")
    assert os.path.isfile("precious")


def test_each_udp_peer_is_a_connection():
    with Server("udp://127.0.0.1:0") as server:
        clients = [server.connect() for _ in range(100)]
        for datagram in [b"two\nlines\n", b"", b"z" * 65507]:
            for client in clients:
                client.send(datagram)
                assert client.recv(70000) == datagram
        server.expect("^opened", 100)
    assert server.count("^opened") == server.count("^closed") == 100


def test_a_udp_reply_leaves_from_the_address_that_was_asked():
    with Server("udp://0.0.0.0:0") as server:
        for host in "127.0.0.1", "127.0.0.2":
            server.address = (host, server.address[1])
            client = server.connect()
            client.send(b"hello")
            assert client.recv(10) == b"hello"


def test_a_truncated_datagram_is_not_a_frame():
    with Server("udp://127.0.0.1:0", max_frame=12) as server:
        client = server.connect()
        client.send(b"x" * 13)
        client.send(b"y" * 12)
        assert client.recv(100) == b"y" * 12
        server.expect("^closed .*max_frame")
        client.send(b"/big 70000")
        server.expect("^closed .*too large for a datagram")


def test_a_udp_peer_ends_when_idle_and_comes_back():
    with Server("udp://127.0.0.1:0", idle_timeout="300ms") as server:
        client, numbers = server.connect(), set()
        for turn in (1, 2):
            client.send(b"/id")
            numbers.add(client.recv(100))
            server.expect("^closed idle", turn)
        assert len(numbers) == 2


def test_a_simulation_serves_real_sockets():
    with Server(simulate=1, idle_timeout="600s") as server:
        assert exchange(server.connect(), b"a\n/big 3000000\n") == b"a\n" + b"x" * 3000000 + b"\n"
