/* A host that uses OpenSSL first has it clean up at exit, so no thread may still be in it then. */
#include <assert.h>
#include <openssl/ssl.h>
#include <stdatomic.h>
#include <unistd.h>

#include "host.h"

static atomic_bool is_open;
static atomic_int made;

static void on_new(void *object, void *data, CRYPTO_EX_DATA *all, int index, long number,
                   void *pointer) {
  (void)object, (void)data, (void)all, (void)index, (void)number, (void)pointer;
  made++;
}

/* The pause lets the graph close, unless it waits for this thread. */
static void on_free(void *object, void *data, CRYPTO_EX_DATA *all, int index, long number,
                    void *pointer) {
  (void)object, (void)data, (void)all, (void)index, (void)number, (void)pointer;
  usleep(20000);
  assert(is_open);
}

int main(int argc, char **argv) {
  assert(argc == 2 && OPENSSL_init_ssl(0, NULL));
  assert(SSL_CTX_get_ex_new_index(0, NULL, on_new, NULL, on_free) >= 0);
  host_config config = host_defaults();
  config.url = argv[1];
  for (int round = 0; round < 5; round++) {
    wake_error error;
    is_open = true;
    host *graph = host_open(&config, &error);
    if (!graph) return puts(error.message);
    host_stop(graph);
    if (host_close(graph, &error)) return puts(error.message);
    is_open = false;
    usleep(50000);
  }
  assert(made > 0);
  return 0;
}
