/* Any bytes, as a URL. One that is accepted must read the same once it is written out again. */
#include <assert.h>

#include "runtime/net/transport.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  wake_url url, again;
  wake_reason reason = {""};
  if (!wake_url_parse(&url, (wake_bytes){(const char *)data, size}, &reason)) {
    assert(*reason.text);
    return 0;
  }
  wake_name name = wake_url_text(&url);
  bool is_accepted = wake_url_parse(&again, wake_str(name.text), &reason);
  assert(is_accepted && again.scheme == url.scheme && again.port == url.port);
  assert(strcmp(again.host, url.host) == 0);
  return 0;
}
