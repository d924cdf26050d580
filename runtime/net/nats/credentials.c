/* A NATS credentials file: a token that names the user, and the seed of the key that proves it.
 * libnats can read one itself, but not with CRLF, and it sends any other file to the server. */
#include <fcntl.h>
#include <unistd.h>

#include "link.h"

enum { LARGEST_FILE = 1 << 20, PIECE = 4096 };

static bool read_file(const char *path, wake_buffer *text) {
  int fd = open(path, O_RDONLY | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
  if (fd < 0) return false;
  ssize_t got = 1;
  while (got > 0 && text->size < LARGEST_FILE) {
    got = wake_buffer_reserve(text, PIECE) ? read(fd, text->data + text->size, PIECE) : -1;
    if (got > 0) text->size += (size_t)got;
  }
  int code = got > 0 ? EFBIG : errno;
  close(fd);
  errno = code;
  return !got && wake_buffer_add(text, "", 1);
}

/* Each is the word after the line that announces it. */
static const char *find_after(char *text, const char *heading) {
  char *at = strstr(text, heading);
  return at ? at + strlen(heading) + strspn(at + strlen(heading), "- \t\r\n") : NULL;
}

bool wake_nats_read_credentials(nats_link *link, nats_credentials *credentials) {
  const char *path = link->options.creds_file;
  wake_buffer *text = &credentials->text;
  if (!read_file(path, text))
    return wake_nats_balk(link, "cannot read %s: %s", path, strerror(errno));
  credentials->token = find_after(text->data, "BEGIN NATS USER JWT");
  credentials->seed = find_after(text->data, "BEGIN USER NKEY SEED");
  for (size_t i = 0; i < text->size; i++)
    if (strchr(" \t\r\n", text->data[i])) text->data[i] = '\0';
  return (wake_is_given(credentials->token) && wake_is_given(credentials->seed)) ||
         wake_nats_balk(link, "%s is no credentials file: it needs a user's JWT and seed", path);
}

static natsStatus give_token(char **token, char **error, void *context) {
  (void)error;
  *token = strdup(((nats_credentials *)context)->token);
  return *token ? NATS_OK : NATS_NO_MEMORY;
}

static natsStatus sign(char **error, unsigned char **signature, int *size, const char *nonce,
                       void *context) {
  (void)error;
  return nats_Sign(((nats_credentials *)context)->seed, nonce, signature, size);
}

natsStatus wake_nats_use_credentials(natsOptions *options, nats_credentials *credentials) {
  return natsOptions_SetUserCredentialsCallbacks(options, give_token, credentials, sign,
                                                 credentials);
}

void wake_nats_forget_credentials(nats_credentials *credentials) {
  if (credentials->text.data) explicit_bzero(credentials->text.data, credentials->text.size);
  wake_buffer_free(&credentials->text);
}
