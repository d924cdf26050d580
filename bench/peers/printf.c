/* The peer of `format`: print each line after its number and its size. */
#include "../common/serve.h"

int main(int argc, char **argv) {
  FILE *file = argc == 2 ? fopen(argv[1], "r") : NULL;
  if (!file) die("usage: printf FILE");
  char *line = NULL;
  size_t room = 0;
  size_t number = 0;
  for (ssize_t size; (size = getline(&line, &room, file)) > 0;) {
    size -= line[size - 1] == '\n';
    printf("%zu %zu %.*s\n", ++number, (size_t)size, (int)size, line);
  }
  free(line);
  return ferror(file) || fclose(file) || fflush(stdout);
}
