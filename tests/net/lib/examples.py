"""The programs in examples/net."""

import fcntl
from pathlib import Path

from harness import *


def test_echo_over_tls():
    with Server("tls://127.0.0.1:0", f"{EXAMPLES}/echo", cert="good.pem", key="good.key") as server:
        assert ask(server.connect_tls(), b"a") == b"a"


def join(server, name):
    client = server.connect()
    assert read_line(client) == b"* your name?"
    assert ask(client, name) == b"* %s joined" % name
    return client


def test_chat_drops_only_a_member_who_does_not_read():
    with Server(program=f"{EXAMPLES}/chat") as server:
        deaf, ann = join(server, b"deaf"), join(server, b"ann")
        assert ask(ann, b"%s hi") == b"ann: %s hi"
        assert [read_line(deaf), read_line(deaf)] == [b"* ann joined", b"ann: %s hi"]
        heard = b""
        for _ in range(5000):
            ann.sendall((b"x" * 3994 + b"\n") * 16)
            heard = read_exactly(ann, 64000)
            if b"* deaf left\n" in heard or heard[-1:] != b"\n":
                break
        assert b"* deaf" in heard + read_line(ann)


def proxy(target):
    return Server(program=f"{EXAMPLES}/proxy", target=target)


def test_proxy_carries_both_ways_at_once():
    with Server(program=f"{EXAMPLES}/echo") as echo, proxy(echo.url) as server:
        data = b"".join(b"%d\n" % n for n in range(1000)) * 6000
        assert exchange(server.connect(), data) == data


def test_proxy_holds_back_each_way_and_only_that_pair():
    listener, url = listening()
    with proxy(url) as server:
        client = server.connect()
        target = listener.accept()[0]
        up, down = fill(client), fill(target)
        assert SANITIZED or server.memory() < 16 << 20
        other = server.connect()
        other.sendall(b"a\n")
        assert read_line(listener.accept()[0]) == b"a"
        other.close()
        target.shutdown(socket.SHUT_WR)
        assert len(read_to_end(client)) == down
        client.shutdown(socket.SHUT_WR)
        assert len(read_to_end(target)) == up


def test_proxy_passes_on_a_fault_and_answers_after_a_stop():
    listener, url = listening()
    with proxy(url) as server:
        client = server.connect()
        reset(listener.accept()[0])
        assert raises(ConnectionResetError, read_to_end, client)
        client = server.connect()
        client.sendall(b"question\n")
        target = listener.accept()[0]
        assert read_line(target) == b"question"
        server.terminate()
        assert read_to_end(target) == b""
        target.sendall(b"answer\n")
        target.close()
        assert read_to_end(client) == b"answer\n"
        server.expect_exit(-signal.SIGTERM)
        server.errors.seek(0)
        assert "Connection reset" in server.errors.read()


def web(url="tcp://127.0.0.1:0", **options):
    Path("site").mkdir(exist_ok=True)
    for name, text in [("index.html", "home"), ("a b", "spaced"), ("cold", "slow"), ("large", "x" * 3000000)]:
        Path("site", name).write_text(text)
    return Server(url, f"{EXAMPLES}/web", root="site", fresh="600s", **options)


def curl(server, path, *options):
    url = server.url.replace("tcp", "http").replace("tls", "https") + path
    return run("curl", "-qsS", "--noproxy", "*", "--path-as-is", "-w", " %{http_code}", *options, url).stdout


def get(path):
    return b"GET %s HTTP/1.1\r\nHost: x\r\n\r\n" % path


def test_web_with_curl():
    with web() as server:
        assert [curl(server, "/"), curl(server, "/"), curl(server, "/", "-0")] == ["home 200"] * 3
        assert curl(server, "/a%20b?query") == "spaced 200"
        assert curl(server, "/large") == "x" * 3000000 + " 200"
        assert curl(server, "/large", "-I").endswith("Content-Length: 3000000\n\n 200")
        for path in ["/absent", "/../good.key", "/%2e%2e/good.key", "/" + os.path.abspath("good.key"), "/%00", "/%4"]:
            assert curl(server, path) == " 404", path
        assert curl(server, "/", "-d", "body") == " 501"
        assert exchange(server.connect(), b"nonsense\r\n" + get(b"/")).count(b"HTTP/1.1 400") == 1
        client = server.connect()
        for byte in get(b"/a%20b"):
            client.sendall(bytes([byte]))
            time.sleep(0.001)
        assert exchange(client, b"").endswith(b"spaced")
    with web("tls://127.0.0.1:0", cert="good.pem", key="good.key") as server:
        assert curl(server, "/", "--cacert", "root.pem") == "home 200"
    assert "not udp://" in run(f"{EXAMPLES}/web", "--url=udp://127.0.0.1:0", "--root=site").stderr


def test_web_serves_hits_while_the_disk_is_stuck():
    signal.signal(signal.SIGIO, signal.SIG_IGN)
    with web(readers=1, backlog=4) as server:
        assert curl(server, "/") == "home 200"
        with open("site/cold") as lease:
            fcntl.fcntl(lease, fcntl.F_SETLEASE, fcntl.F_WRLCK)  # makes the server's open() block
            client = server.connect()
            client.sendall(get(b"/cold") + get(b"/") + get(b"/cold") * 20)
            eventually(lambda: fcntl.fcntl(lease, fcntl.F_GETLEASE) != fcntl.F_WRLCK)
            assert [curl(server, "/"), curl(server, "/large")] == ["home 200", " 503"]
        replies = exchange(client, b"").split(b"HTTP/1.1 ")[1:]
        assert [reply[-4:] for reply in replies[:3]] == [b"slow", b"home", b"slow"]
        assert len(replies) == 22 and replies[-1].startswith(b"503")


def test_web_with_wrk():
    with web() as server:
        done = run("wrk", "-t1", "-c32", "-d1s", "--timeout", "60s", server.url.replace("tcp", "http"))
        assert int(re.search(r"(\d+) requests in", done.stdout)[1]) > 0
        assert "errors" not in done.stdout and "Non-2xx" not in done.stdout, done.stdout
