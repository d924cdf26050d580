#!/usr/bin/env bash
# TLS and credentials.
# shellcheck source=tests/nats/lib/nats.sh
. "${CASE%/*}/lib/nats.sh"

build store

# certify NAME ADDRESS: a certificate that signs itself.
certify() {
  openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj "/CN=$1" \
    -addext "subjectAltName=$2" -keyout "$1.key" -out "$1.pem" 2>/dev/null
}

test_tls_checks_both_sides() {
  certify server IP:127.0.0.1
  certify client DNS:client.invalid
  serve_with --tlsverify --tlscert server.pem --tlskey server.key --tlscacert client.pem
  local own=(--cert-file client.pem --key-file client.key)
  expect 0 store --url "tls://127.0.0.1:$port" --ca-file server.pem "${own[@]}"
  expect 1 store --url "tls://127.0.0.1:$port" "${own[@]}"
  expect_match stderr 'cannot connect to .*self.signed'
  expect 1 store --url "tls://localhost:$port" --ca-file server.pem "${own[@]}"
  expect_match stderr 'cannot connect to .*mismatch'
  expect 1 store --url "tls://127.0.0.1:$port" --ca-file server.pem --connect-timeout 100ms
  expect 1 store --url "tls://127.0.0.1:$port" --ca-file missing.pem
  expect_match stderr 'missing.pem: No such file'
  openssl pkey -in client.key -aes128 -passout pass:secret -out locked.key
  expect 1 store --url "tls://127.0.0.1:$port" --cert-file client.pem --key-file locked.key
  expect_match stderr 'locked.key: .*without a passphrase'
}

serve_with_tls() {
  certify server IP:127.0.0.1
  serve_with --tls --tlscert server.pem --tlskey server.key
  url=tls://127.0.0.1:$port
}

test_a_ca_file_replaces_the_systems_roots() {
  serve_with_tls
  certify other IP:127.0.0.1
  export SSL_CERT_FILE=server.pem
  expect 0 store --url "$url"
  expect 1 store --url "$url" --ca-file other.pem
  expect_match stderr 'cannot connect to .*self.signed'
}

test_one_bad_server_does_not_keep_a_graph_from_the_others() {
  serve_with_tls
  local plain
  plain=$(free_ports 1)
  start_server plain "$plain"
  # Each process picks its first server by its id.
  for _ in 1 2 3; do
    expect 0 store --url "$url$(printf ",tls://127.0.0.1:$plain%.0s" 1 2)" --ca-file server.pem
  done
}

test_nothing_uses_openssl_after_the_graph_has_closed() {
  "$WAKEC" "$HERE/lib/host.wake" -o host.h
  "$WAKEC" "$HERE/lib/host.wake" -o graph.c
  compile tls_host graph.c "$HERE/lib/tls_host.c" -lssl -lcrypto
  serve_with_tls
  SSL_CERT_FILE=server.pem expect 0 ./tls_host "$url"
}

test_a_credentials_file() {
  python3 "$HERE/lib/issuer.py"
  serve_with -c operator.conf
  expect 0 store --url "$url" --creds-file user.creds
  { printf '\xef\xbb\xbf' && sed 's/$/\r\n\r/' user.creds; } >windows.creds
  expect 0 store --url "$url" --creds-file windows.creds
  expect 1 store --url "$url" --creds-file impostor.creds
  expect_match stderr 'Authorization Violation'
  expect 1 store --url "$url" --creds-file operator.conf
  expect_match stderr 'operator.conf is no credentials file'
  expect 1 store --url "$url" --creds-file missing.creds
  expect_match stderr 'cannot read missing.creds: No such file'
}

test_a_tls_url_never_talks_in_the_clear() {
  serve
  expect 1 store --url "tls://127.0.0.1:$port"
  expect_match stderr 'does not offer TLS'
}

test_a_handshake_times_out() {
  port=$(free_ports 1)
  spawn python3 "$HERE/lib/faulty.py" mute "$port" >mute.log
  eventually grep -q ready mute.log
  expect 1 store --url "tls://127.0.0.1:$port" --connect-timeout 100ms
  expect_match stderr 'handshake'
}

test_passwords_and_permissions() {
  cat >users.conf <<'END'
authorization { users = [
  { user: writer, password: "p@ss,word" }
  { user: reader, password: secret, permissions: { publish: { deny: items } } }
] }
END
  serve_with -c users.conf
  expect 0 store --url "nats://writer:p%40ss%2Cword@127.0.0.1:$port"
  expect 1 store --url "nats://writer:hunter2@127.0.0.1:$port"
  expect_match stderr 'Authorization Violation'
  if grep hunter2 stderr; then die "the error shows the password"; fi
  expect 1 store --url "nats://reader:secret@127.0.0.1:$port"
  expect_match stderr 'the server refuses: Permissions Violation for Publish to "items"'
}

test_a_token() {
  serve_with --auth sesame
  expect 0 store --url "nats://sesame@127.0.0.1:$port"
  expect 1 store --url "$url"
}

run_tests
