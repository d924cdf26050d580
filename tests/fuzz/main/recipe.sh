# shellcheck shell=bash disable=SC2034,SC2154 # ../run shares its variables.
# The command line and the config file of a generated main().

prepare() {
  sources=("$top"/runtime/{main/{command,config,config_print,help,options,value},utf8}.c)
  options+=(-close_fd_mask=2 -max_len=512)
}

seed() {
  printf '%b' '--config\0config\0--small=-1\0--wait\0001.5s\0--no-flag\0--\0-x\0\1' \
    '\xEF\xBB\xBF{"small": 7, "large": "64KiB", "real": 1e3, "single": "inf", "flag": true,\r\n' \
    ' "wait": "250ms", "text": "\\u00e9\\ud83d\\ude00", "data": "\\u0000"}' >"$2/seed"
}
