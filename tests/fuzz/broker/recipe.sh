# shellcheck shell=bash disable=SC2034,SC2154 # ../run shares its variables.
# The broker's two protocols.

prepare() { sources=("$top"/examples/broker/*.c); }

seed() {
  if [[ $1 == stomp ]]; then
    printf '%b' 'CONNECT\naccept-version:1.2\nheart-beat:1,2\n\n\0\r\n' \
      'SUBSCRIBE\nid:a\ndestination:/topic/+/#\nack:client\nprefetch-count:2\n\n\0' \
      'SEND\ndestination:/queue/a\\cb\ncontent-length:2\nk:\\n:\nreceipt:r\n\n\0b\0' \
      'SEND\ndestination:/topic/a/b\nretain:true\n\nbody\0' 'ACK\nid:1-a\n\n\0'
  else
    printf '%b' '\x10\x19\0\x04MQTT\x04\xc6\0\x01\0\x01c\0\x01w\0\x01m\0\x01u\0\x01p' \
      '\x33\x08\0\x03a/b\0\x01m' '\x82\x0e\0\x01\0\x03+/#\x01\0\x03a/+\0' '\x40\x02\0\x01\xc0\0\xe0\0'
  fi >"$2/seed"
}
