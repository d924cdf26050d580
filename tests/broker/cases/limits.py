"""Limits, clients that behave badly, and stopping."""
import resource

from harness import *

KIB = b"x" * 1024


def is_serving(broker):
    mqtt, stomp = broker.mqtt(), broker.stomp()
    mqtt.subscribe("alive")
    stomp.send("/topic/alive", b"yes")
    mqtt.expect(publish("alive", b"yes"))


def fill(broker, destination):
    """Sends until the broker refuses, and gives the number that it accepted."""
    client = broker.stomp()
    for count in range(10000):
        client.write(frame("SEND", KIB, destination=destination, receipt=count))
        answer = client.read()
        equal(answer["receipt-id"], str(count))
        if answer.command == "ERROR":
            equal(answer["message"], "the queue is full")
            client.closed()
            return count
    raise AssertionError("the queue has no limit")


def test_streams_split_at_every_byte():
    stomp = (frame("CONNECT", accept_version="1.2").replace(b"\n", b"\r\n") + b"\r\n"
             + frame("SUBSCRIBE", destination="/queue/q", id="s") + b"\n"
             + frame("SEND", b"\0\n\n", destination="/queue/q", content_length=3)
             + frame("SEND", b"plain", destination="/queue/q") + frame("DISCONNECT"))
    mqtt = connect() + subscribe("t") + publish("t", b"x" * 130) + PING + DISCONNECT

    def check_stomp(client):
        client.expect("CONNECTED")
        equal([client.expect("MESSAGE").body for _ in range(2)], [b"\0\n\n", b"plain"])

    def check_mqtt(client):
        client.expect(b"\x20\2\0\0", b"\x90\3\0\7\0", publish("t", b"x" * 130), PONG)

    with Broker() as broker:
        bystander = broker.mqtt()
        for dial, data, check in ((broker.raw_stomp, stomp, check_stomp), (broker.raw_mqtt, mqtt, check_mqtt)):
            single_bytes = [data[i:i + 1] for i in range(len(data))]
            for parts in [single_bytes] + [[data[:i], data[i:]] for i in range(len(data))]:
                client = dial()
                for part in parts:
                    client.write(part)
                    bystander.packets()  # gives the broker a turn to read that part alone
                check(client)
                client.closed()
                client.socket.close()


def test_cut_in_mid_frame():
    with Broker() as broker:
        watcher = broker.mqtt()
        watcher.subscribe("t")
        for leave in (Client.vanish, Client.reset):
            for client, data in ((broker.mqtt(), publish("t", b"whole")),
                                 (broker.stomp(), frame("SEND", b"whole", destination="/topic/t"))):
                client.write(data[:-1])
                leave(client)
        is_serving(broker)
        equal(watcher.packets(), [])


def test_replies_follow_a_half_close():
    with Broker() as broker:
        client = broker.mqtt()
        client.write(publish("t", b"m", 5) * 1000)
        client.socket.shutdown(socket.SHUT_WR)
        equal(client.rest(), puback(5) * 1000)


def test_clients_that_never_connect():
    with Broker("--connect-timeout=50ms") as broker:
        stomp, mqtt = broker.raw_stomp(), broker.raw_mqtt()
        stomp.write(b"\nCONN")
        stomp.refused("no CONNECT")
        mqtt.closed()


def test_max_frame():
    with Broker("--max-frame=4KiB") as broker:
        client = broker.stomp()
        client.send("/queue/q", KIB * 3)
        client.write(b"SEND\ndestination:/queue/q\n\n" + KIB * 8)
        client.refused("max_frame")
        client = broker.mqtt()
        client.publish("t", KIB * 3)
        client.write(publish("t", KIB * 5)[:10])
        client.closed()


def test_full_queue_refuses_and_loses_nothing():
    with Broker("--max-backlog=32KiB") as broker:
        accepted = fill(broker, "/queue/q")
        assert 24 <= accepted < 32
        consumer = broker.stomp()
        equal(len(consumer.subscribe("/queue/q")), accepted)
        consumer.vanish()
        equal(fill(broker, "/queue/q"), accepted)


def test_hoarder_leaves_room_for_small_queues():
    with Broker("--queue-memory=400KiB") as broker:
        counts = [fill(broker, f"/queue/{name}") for name in range(5)]
        assert counts[0] > 200 and counts[1] > 40 and counts[-1] == 0 and sum(counts) < 400, counts


def test_subscribers_that_never_acknowledge():
    with Broker("--max-backlog=32KiB") as broker:
        sender, stomp, away = broker.mqtt(), broker.stomp(), broker.mqtt("away", clean=False)
        present = broker.mqtt("present", clean=False)
        stomp.subscribe("/topic/t", ack="client", prefetch_count=1)
        for client in (away, present):
            client.subscribe("t", qos=1)
        away.vanish()
        for _ in range(40):
            sender.publish("t", KIB)
        stomp.expect("MESSAGE")
        stomp.refused("too many messages")
        present.rest()
        for name in ("away", "present"):
            broker.logs(f"ended the session {name}: too many messages")
            equal(broker.mqtt(name, clean=False, present=False).packets(), [])


def test_a_client_that_was_cut_off_takes_no_more_from_queues():
    with Broker("--max-backlog=8KiB") as broker:
        sender, doomed = broker.stomp(), broker.stomp()
        doomed.subscribe("/topic/t", "t", ack="client")
        doomed.subscribe("/queue/q", "q")
        sender.write(frame("SEND", KIB * 8, destination="/topic/t") + frame("SEND", b"m", destination="/queue/q"))
        doomed.refused("too many messages")
        equal(bodies(sender.subscribe("/queue/q")), [b"m"])


def test_max_connections():
    with Broker("--max-connections=1") as broker:
        first, second = broker.mqtt(), broker.raw_mqtt()
        second.write(connect() + publish("t", b"m", retain=True))
        first.subscribe("t")
        equal(first.packets() + first.packets(), [])
        broker.stomp()


def test_retained_messages_that_overflow_a_subscriber():
    with Broker("--max-backlog=8KiB") as broker:
        sender, stomp, mqtt = broker.mqtt(), broker.stomp(), broker.mqtt()
        for topic in range(20):
            sender.publish(str(topic), KIB, retain=True)
        stomp.write(frame("SUBSCRIBE", destination="/topic/#", id=1, ack="client", prefetch_count=1))
        stomp.expect("MESSAGE")
        stomp.refused("too many messages")
        mqtt.write(subscribe("#", "+", qos=1))
        mqtt.rest()
        is_serving(broker)


def test_subscribers_that_never_read():
    with Broker("--max-pending=1MiB") as broker:
        sender, reader = broker.mqtt(), broker.mqtt()
        mqtt, stomp = broker.mqtt(receive_buffer=4096), broker.stomp(receive_buffer=4096)
        stomp.subscribe("/topic/t")
        for client in (mqtt, reader):
            client.subscribe("t")
        before, message = broker.status("VmHWM"), publish("t", KIB * 64)
        for _ in range(1000):
            sender.write(message)
            reader.expect(message)
        eventually(lambda: broker.log().count("max_pending") == 2)
        assert SANITIZED or broker.status("VmHWM") - before < 16 * 1024


def test_retained_memory():
    with Broker("--retained-memory=4KiB") as broker:
        sender, reader = broker.mqtt(), broker.mqtt()
        for _ in range(3):
            sender.publish("a", KIB * 3, retain=True)
        sender.write(publish("a", KIB * 5, 1, retain=True))
        sender.closed()
        stomp = broker.stomp()
        stomp.write(frame("SEND", KIB, destination="/topic/b", retain="true"))
        stomp.refused("no room")
        reader.subscribe("#")
        equal(reader.packets(), [publish("a", KIB * 3, retain=True)])
        broker.mqtt().publish("a", KIB * 5, qos=0, retain=True)
        equal(reader.packets(), [publish("a", KIB * 5)])
        reader.subscribe("#")
        equal(reader.packets(), [])


def test_session_memory():
    with Broker("--session-memory=16KiB") as broker:
        for _ in range(20):  # what ends gives its memory back
            stomp, mqtt = broker.stomp(), broker.mqtt("c", clean=False)
            stomp.subscribe("/topic/" + "x" * 2000)
            mqtt.subscribe("x" * 2000)
            stomp.vanish()
            broker.mqtt("c").vanish()
        stomp, mqtt = broker.stomp(), broker.mqtt()
        stomp.write(frame("SUBSCRIBE", destination="/topic/" + "x" * 20000, id=1))
        stomp.refused("no room")
        mqtt.write(subscribe("a", "x" * 20000, "b"))
        mqtt.expect(b"\x90\5\0\7\0\x80\0")
        broker.mqtt("y" * 10000, clean=False)
        late = broker.raw_mqtt()
        late.write(connect("z" * 10000, clean=False))
        equal(late.rest(), b"\x20\2\0\3")


def test_endless_search_of_retained_messages():
    with Broker() as broker:
        client = broker.mqtt()
        client.write(b"".join(publish(str(x), b"m", retain=True) for x in range(2000)))
        client.write(subscribe(*["+/none"] * 2000))
        client.read()
        client.closed()
        broker.logs("too many searches")


def test_log_that_nobody_reads():
    reader, writer = os.pipe()
    with Broker(stderr=writer) as broker:
        os.close(writer)
        for _ in range(1200):
            client = broker.raw_mqtt()
            client.write(b"\0")
            client.closed()
            client.socket.close()
        is_serving(broker)
        broker.stop()
        while os.read(reader, 1 << 16):
            pass


def test_out_of_descriptors():
    with Broker() as broker:
        resource.prlimit(broker.process.pid, resource.RLIMIT_NOFILE, (40, 40))
        first = broker.mqtt()
        crowd = [broker.raw_mqtt() for _ in range(60)]
        eventually(lambda: len(os.listdir(f"/proc/{broker.process.pid}/fd")) >= 39)
        equal(first.packets(), [])
        for client in crowd:
            client.socket.close()
        is_serving(broker)


def test_idle_connections_are_cheap():
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    count = min(1000 if SANITIZED else 10000, most - 100)

    def switches(pid):
        texts = [open(f"/proc/{pid}/task/{x}/status").read() for x in os.listdir(f"/proc/{pid}/task")]
        return [x for text in texts for x in text.splitlines() if "ctxt_switches" in x]

    def sleeps(pid):
        before = switches(pid)
        time.sleep(0.3)
        return switches(pid) == before

    with Broker() as broker:
        is_serving(broker)
        before = broker.status("VmRSS")
        crowd = [broker.mqtt(f"client-{x}", keep_alive=600) for x in range(count)]
        if not SANITIZED:
            each = (broker.status("VmRSS") - before) * 1024 // count
            print(f"{each} bytes for each of {count} connections")
            assert each < 2048
            eventually(lambda: sleeps(broker.process.pid))
        for client in crowd:
            client.reset()
        is_serving(broker)


def test_sigterm_answers_all_that_was_read():
    """A subscriber sees what the broker read; each of those must have been confirmed."""
    with Broker() as broker:
        watcher, mqtt, stomp = broker.mqtt(), broker.mqtt(), broker.stomp()
        broker.mqtt("away", clean=False).vanish()
        broker.stomp("0,1000").subscribe("/queue/q", ack="client")
        watcher.subscribe("+")
        for turn in range(2):
            mqtt.write(publish("m", b"M", 5) * 5000)
            stomp.write(frame("SEND", b"S", destination="/topic/s", receipt="r") * 1000)
            if turn == 0:
                mqtt.fill()
                stomp.fill()
        broker.stop()
        seen, confirmed, receipts = watcher.rest(), mqtt.rest(), stomp.rest()
        equal(confirmed, puback(5) * seen.count(publish("m", b"M")))
        equal(receipts.count(b"RECEIPT\n"), seen.count(publish("s", b"S")))
        assert b"ERROR\n" in receipts


def test_failed_starts():
    def start(*options):
        done = subprocess.run([PROGRAM, *options], capture_output=True, text=True, timeout=PATIENCE)
        return done.returncode, done.stderr

    free = "--stomp=tcp://127.0.0.1:0"
    with Broker() as broker:
        for options, status, text in [
            ([free], 2, "--mqtt"),
            ([free, "--mqtt=nonsense"], 1, "nonsense"),
            ([free, "--mqtt=udp://127.0.0.1:0"], 1, "not udp://"),
            ([free, f"--mqtt=tcp://127.0.0.1:{broker.mqtt_port}"], 1, "in use"),
            ([free, "--mqtt=tls://127.0.0.1:0", "--cert=absent.pem", "--key=absent.pem"], 1, "absent.pem"),
            ([free, "--mqtt=tcp://127.0.0.1:0", "--ca=ca.pem"], 1, "tls://"),
        ]:
            got = start(*options)
            assert got[0] == status and text in got[1], (options, got)


main(globals())
