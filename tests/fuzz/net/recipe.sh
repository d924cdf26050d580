# shellcheck shell=bash disable=SC2034,SC2154 # ../run shares its variables.
# The three codecs, as a connection uses them, and URLs.

prepare() { sources=("$top"/runtime/net/{buffer,codecs,frames,url}.c); }

seed() {
  if [[ $1 == url ]]; then
    printf 'tls://[::1]:443' >"$2/tls"
    printf 'unix:///run/socket' >"$2/unix"
  else
    printf '\0\x50\xff%s\r\n%0200d\n\n%s' "$(seq 100)" 0 "$(seq 50)" >"$2/lines"
    printf '\1\3\5\0\0\0\2ab\0\0\0\0' >"$2/prefixed"
  fi
}
