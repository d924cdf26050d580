"""Writes a server's operator.conf, a user.creds that it accepts, and an impostor.creds that has that
user's token and another's seed."""
import base64
import binascii
import json
import os
import subprocess
from pathlib import Path

ACCOUNT, OPERATOR, SEED, USER = 0, 14 << 3, 18 << 3, 20 << 3
PRIVATE_KEY_HEAD = bytes.fromhex("302e020100300506032b657004220420")  # Ed25519, in DER


def nkey(data):
    return base64.b32encode(data + binascii.crc_hqx(data, 0).to_bytes(2, "little")).decode().rstrip("=")


def url_safe(data):
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


class Key:
    def __init__(self, kind):
        self.secret = os.urandom(32)
        self.seed = nkey(bytes([SEED | kind >> 5, (kind & 31) << 3]) + self.secret)
        self.name = nkey(bytes([kind]) + self.openssl("pkey -inform DER -in key -pubout -outform DER")[-32:])

    def openssl(self, command):
        Path("key").write_bytes(PRIVATE_KEY_HEAD + self.secret)
        return subprocess.check_output(["openssl", *command.split()])

    def vouch_for(self, other, kind, **claims):
        head = {"typ": "JWT", "alg": "ed25519-nkey"}
        body = {"iss": self.name, "sub": other.name, "nats": {"type": kind, "version": 2, **claims}}
        text = ".".join(url_safe(json.dumps(part).encode()) for part in (head, body))
        Path("text").write_text(text)
        return text + "." + url_safe(self.openssl("pkeyutl -sign -rawin -keyform DER -inkey key -in text"))


operator, system, account, user = Key(OPERATOR), Key(ACCOUNT), Key(ACCOUNT), Key(USER)
unlimited = dict.fromkeys(["subs", "data", "payload"], -1)
limits = unlimited | dict.fromkeys(["conn", "disk_storage", "streams", "consumer"], -1)
Path("operator.conf").write_text(f"""
operator: {operator.vouch_for(operator, "operator")}
system_account: {system.name}
resolver: MEMORY
resolver_preload {{
  {system.name}: {operator.vouch_for(system, "account")}
  {account.name}: {operator.vouch_for(account, "account", limits=limits)}
}}
""")
for name, key in ("user", user), ("impostor", Key(USER)):
    Path(name + ".creds").write_text(f"""-----BEGIN NATS USER JWT-----
{account.vouch_for(user, "user", **unlimited)}
------END NATS USER JWT------

-----BEGIN USER NKEY SEED-----
{key.seed}
------END USER NKEY SEED------
""")
