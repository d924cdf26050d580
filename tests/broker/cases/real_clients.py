"""Debian's python3-stomp, mosquitto_pub and mosquitto_sub."""
import queue
import ssl

import stomp

from harness import *


class Library(stomp.ConnectionListener):
    def __init__(self, broker, **options):
        self.frames, self.beats = queue.Queue(), 0
        self.on_message = self.on_receipt = self.on_error = self.frames.put
        self.link = stomp.Connection12([("127.0.0.1", broker.stomp_port)], **options)
        self.link.set_listener("", self)
        self.link.connect(wait=True)

    def on_heartbeat(self):
        self.beats += 1

    def next(self, command="MESSAGE"):
        got = self.frames.get(timeout=PATIENCE)
        equal(got.cmd, command)
        return got

    def leave(self):
        self.link.disconnect(receipt="bye")
        equal(self.next("RECEIPT").headers["receipt-id"], "bye")


def command(tool, broker, *options):
    return [f"mosquitto_{tool}", "-h", "127.0.0.1", "-p", str(broker.mqtt_port), "-V", "mqttv311", *options]


def run(tool, broker, *options, **more):
    return subprocess.run(command(tool, broker, *options), stdout=subprocess.PIPE, check=True,
                          timeout=PATIENCE, **more).stdout


def subscriber(broker, *options):
    """Returns once it has subscribed, which a retained message shows."""
    run("pub", broker, "-t", "ready", "-m", "ready", "-r", "-q", "1")
    process = subprocess.Popen(command("sub", broker, "-W", str(PATIENCE), *options, "-t", "ready"),
                               stdout=subprocess.PIPE)
    assert process.stdout.readline().endswith(b"ready\n")
    return process


def test_stomp_queue_with_redelivery():
    with Broker() as broker:
        first = Library(broker)
        awkward = {"note": "line\nbreak\\ é:"}
        for body in ("one", "two"):
            first.link.send("/queue/jobs", body, content_type="text/plain", headers=awkward)
        first.link.subscribe("/queue/jobs", id="1", ack="client-individual")
        one, two = first.next(), first.next()
        equal((one.body, one.headers["note"], one.headers["content-type"]), ("one", awkward["note"], "text/plain"))
        first.link.nack(one.headers["ack"])
        first.link.ack(first.next().headers["ack"])
        first.leave()
        second = Library(broker)
        second.link.subscribe("/queue/jobs", id="1")
        again = second.next()
        equal((again.body, again.headers["redelivered"]), (two.body, "true"))
        second.leave()


def test_stomp_heart_beats():
    with Broker() as broker:
        client = Library(broker, heartbeats=(2000, 100), heart_beat_receive_scale=100)
        eventually(lambda: client.beats >= 3)
        client.leave()


def test_mosquitto_streams_in_order():
    lines = b"".join(b"%d\n" % x for x in range(2000))
    with Broker() as broker:
        for qos in "01":
            reader = subscriber(broker, "-t", "a/+/c", "-q", qos, "-C", "2001")
            run("pub", broker, "-t", "a/b/c", "-q", qos, "-l", input=lines)
            equal((reader.stdout.read(), reader.wait()), (lines, 0))


def test_mosquitto_session_and_will():
    with Broker() as broker:
        session = ["-c", "-i", "sleeper", "-q", "1", "-t", "news/#"]
        run("sub", broker, *session, "-E")
        doomed = subscriber(broker, "--will-topic", "news/will", "--will-payload", "gone", "--will-qos", "1")
        run("pub", broker, "-t", "news/1", "-m", "hello", "-q", "1")
        doomed.kill()
        doomed.wait()
        equal(run("sub", broker, *session, "-v", "-C", "2"), b"news/1 hello\nnews/will gone\n")


def test_between_the_protocols():
    with Broker() as broker:
        client = Library(broker, auto_decode=False)
        client.link.subscribe("/topic/from/mqtt", id="1", receipt="r")
        client.next("RECEIPT")
        run("pub", broker, "-t", "from/mqtt", "-s", input=b"a\0b")
        equal(client.next().body, b"a\0b")
        reader = subscriber(broker, "-t", "from/#", "-v", "-C", "2")
        client.link.send("/topic/from/stomp", "hello")
        equal((reader.stdout.read(), reader.wait()), (b"from/stomp hello\n", 0))
        client.leave()


def self_signed(name):
    """Makes NAME.pem and NAME.key."""
    subprocess.run(f"openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={name} "
                   f"-addext subjectAltName=IP:127.0.0.1 -keyout {name}.key -out {name}.pem".split(),
                   check=True, capture_output=True)


def test_tls_for_one_protocol():
    self_signed("broker")
    with Broker("--cert=broker.pem", "--key=broker.key", mqtt="tls://127.0.0.1:0") as broker:
        broker.stomp().send("/topic/t", b"secret", retain="true")
        equal(run("sub", broker, "--cafile", "broker.pem", "-t", "t", "-C", "1"), b"secret\n")


def test_only_clients_that_the_authority_signed():
    for name in "broker", "member", "stranger":
        self_signed(name)
    anywhere = "tls://127.0.0.1:0"
    with Broker("--cert=broker.pem", "--key=broker.key", "--ca=member.pem", stomp=anywhere, mqtt=anywhere) as broker:
        def secure(port, name):
            context = ssl.create_default_context(cafile="broker.pem")
            if name:
                context.load_cert_chain(f"{name}.pem", f"{name}.key")
            broker.sockets.append(context.wrap_socket(broker.dial(port), server_hostname="127.0.0.1"))
            return broker.sockets[-1]

        for port in broker.stomp_port, broker.mqtt_port:
            for name, alert in (None, "CERTIFICATE_REQUIRED"), ("stranger", "UNKNOWN_CA"):
                try:
                    raise AssertionError(secure(port, name).recv(1))
                except ssl.SSLError as error:
                    equal(error.reason.partition("ALERT_")[2], alert)
        member = Stomp(secure(broker.stomp_port, "member"))
        member.write(frame("CONNECT", accept_version="1.2", host="x"))
        member.expect("CONNECTED")
        member.send("/topic/t", b"secret", retain="true")
        identity = "--cafile broker.pem --cert member.pem --key member.key".split()
        equal(run("sub", broker, *identity, "-t", "t", "-C", "1"), b"secret\n")


main(globals())
