/* Lists of names. They are fixed, so that a graph is accepted on every machine or on none. */
#include "cnames.h"

#include <string.h>

#include "memory.h"
#include "table.h"

bool is_c_type_word(const char *name) {
  return is_one_of(name, "void char short int long float double signed unsigned bool _Bool "
                         "_Complex __int128");
}

bool c_type_words_agree(const char *spelling) {
  enum { SIGN, SHORT, LONG, COMPLEX, BASE, CLASSES };
  int counts[CLASSES] = {0};
  const char *base = "int";
  while (*spelling) {
    const char *word = first_word(spelling);
    if (!is_c_type_word(word)) return true;
    int class = word_index(same(word, "unsigned") ? "signed" : word, "signed short long _Complex");
    counts[class < 0 ? BASE : class]++;
    if (class < 0) base = word;
    spelling += strlen(word) + (spelling[strlen(word)] == ' ');
  }
  int most_longs = same(base, "int") ? 2 * !counts[SHORT] : same(base, "double");
  return counts[BASE] <= 1 && counts[COMPLEX] <= 1 && counts[LONG] <= most_longs &&
         counts[SHORT] <= same(base, "int") && counts[SIGN] <= is_one_of(base, "int char __int128");
}

bool is_c_keyword(const char *name) {
  return is_c_type_word(name) ||
         is_one_of(name, "alignas alignof asm auto break case const constexpr continue default do "
                         "else enum extern false for goto if inline nullptr register restrict "
                         "return sizeof static static_assert struct switch thread_local true "
                         "typedef typeof typeof_unqual union volatile while _Alignas _Alignof "
                         "_Atomic _Generic _Noreturn _Static_assert _Thread_local");
}

bool is_cxx_keyword(const char *name) {
  return is_one_of(name,
                   "and and_eq bitand bitor catch char8_t char16_t char32_t class co_await "
                   "co_return co_yield compl concept const_cast consteval constinit decltype "
                   "delete dynamic_cast explicit export friend mutable namespace new noexcept "
                   "not not_eq operator or or_eq private protected public reinterpret_cast "
                   "requires static_cast template this throw try typeid typename using "
                   "virtual wchar_t xor xor_eq");
}

bool is_c_macro(const char *name) {
  return is_one_of(
      name,
      "errno linux unix i386 stdin stdout stderr st_atime st_ctime st_mtime "
      "sa_handler sa_sigaction si_pid si_uid si_addr si_status sched_priority si_value NULL EOF "
      "BUFSIZ CHAR_BIT INT_MAX INT_MIN UINT_MAX LONG_MAX LONG_MIN SIZE_MAX "
      "INT32_MAX INT64_MAX UINT32_MAX UINT64_MAX PATH_MAX NAME_MAX LINE_MAX "
      "PIPE_BUF RAND_MAX EXIT_SUCCESS EXIT_FAILURE SEEK_SET SEEK_CUR SEEK_END "
      "EAGAIN EINTR EINVAL EIO ENOENT ENOMEM EPIPE ERANGE");
}

/* Those of the headers that generated code and most programs include, and the functions
 * that compilers know without a header. */
static const char *const libc_names[] = {
    /* stdio.h */
    "FILE clearerr dprintf fclose fdopen feof ferror fflush fgetc fgets fileno fopen fprintf fputc "
    "fputs fread freopen fscanf fseek ftell fwrite getc getchar getdelim getline gets getw pclose "
    "perror popen printf putc putchar puts putw remove rename rewind scanf setbuf snprintf sprintf "
    "sscanf tmpfile tmpnam ungetc va_list vfprintf vprintf vsnprintf",
    /* stdlib.h */
    "abort abs aligned_alloc alloca atexit atof atoi atol bsearch calloc div exit free getenv labs "
    "ldiv malloc mkdtemp mkstemp mktemp putenv qsort quick_exit rand random realloc realpath "
    "setenv "
    "srand strtod strtol strtoul system valloc",
    /* string.h, strings.h, ctype.h */
    "basename bcmp bcopy bzero ffs index memchr memcmp memcpy memmem memmove memset rindex strcat "
    "strchr strcmp strcpy strdup strerror strlen strncmp strncpy strsep strstr strtok isalnum "
    "isalpha isdigit islower isspace isupper tolower toupper",
    /* unistd.h, fcntl.h, sys/stat.h, poll.h */
    "access acct alarm brk chdir chmod chown chroot close creat crypt daemon dup dup2 environ "
    "execl "
    "execv execve execvp fcntl fdatasync flock fork fstat fsync ftruncate getcwd getopt getpid "
    "getuid ioctl isatty link lockf lseek lstat mkdir mkfifo nice open optarg optind pause pipe "
    "poll pread profil pwrite read readlink revoke rmdir select sleep splice stat swab symlink "
    "sync "
    "syscall tee truncate umask unlink usleep write",
    /* time.h, signal.h, sys/types.h */
    "asctime clock ctime daylight difftime gmtime kill localtime mktime nanosleep raise sigaction "
    "signal sigval strftime time timespec timeval timezone tm uint ulong ushort fd_set",
    /* math.h, complex.h */
    "acos asin atan atan2 cabs carg cbrt ceil clog conj cos cosh erf exp exp2 fabs finite floor "
    "fma "
    "fmax fmin fmod gamma hypot isinf isnan j0 j1 jn log log10 log2 logb logf nan pow remainder "
    "rint round sin sinh sqrt tan tanh trunc y0 y1 yn",
    /* the less common ones of those headers */
    "a64l arc4random atoll clearenv ctermid drand48 dysize ecvt erand48 fcvt ffsl ffsll fgetpos "
    "flockfile fmemopen fseeko fsetpos ftello ftrylockfile funlockfile gcvt getloadavg getsubopt "
    "imaxabs imaxdiv initstate itimerspec jrand48 l64a lcong48 llabs lldiv lrand48 mblen mbstowcs "
    "mbtowc memccpy mkstemps mrand48 nrand48 pselect qecvt qfcvt qgcvt reallocarray renameat "
    "rpmatch "
    "seed48 setbuffer setlinebuf setstate setvbuf sigevent srand48 srandom stpcpy stpncpy "
    "strcasecmp "
    "strcoll strncasecmp strncat strndup strnlen strpbrk strrchr strsignal strspn strtof strtoimax "
    "strtold strtoll strtoq strtoull strtoumax strtouq strxfrm tempnam timegm timelocal tzname "
    "tzset "
    "unsetenv vdprintf vfscanf vscanf vsprintf vsscanf wcstoimax wcstombs wcstoumax wctomb",
    /* sys/socket.h, and the program itself */
    "accept bind connect listen recv send shutdown socket sockaddr assert offsetof main",
};

bool is_libc_name(const char *name) {
  for (size_t i = 0; i < sizeof libc_names / sizeof *libc_names; i++)
    if (is_one_of(name, libc_names[i])) return true;
  return c_arithmetic(name).kind != ARITHMETIC_NONE;
}

static CArithmetic integer(int bits, bool is_unsigned) {
  return (CArithmetic){ARITHMETIC_INTEGER, bits, !is_unsigned, is_unsigned};
}

static CArithmetic keyword_arithmetic(const char *spelling) {
  if (strstr(spelling, "float") || strstr(spelling, "double"))
    return (CArithmetic){.kind = ARITHMETIC_FLOAT};
  if (same(spelling, "char")) return (CArithmetic){.kind = ARITHMETIC_INTEGER, .bits = 8};
  bool is_unsigned = strstr(spelling, "unsigned") != NULL;
  if (strstr(spelling, "char")) return integer(8, is_unsigned);
  if (strstr(spelling, "short")) return integer(16, is_unsigned);
  return integer(strstr(spelling, "long") ? 64 : 32, is_unsigned);
}

CArithmetic c_arithmetic(const char *spelling) {
  if (is_one_of(spelling, "bool _Bool")) return (CArithmetic){.kind = ARITHMETIC_BOOL};
  int exact = word_index(spelling, "int8_t uint8_t int16_t uint16_t int32_t uint32_t int64_t "
                                   "uint64_t");
  if (exact >= 0) return integer(8 << (exact / 2), exact % 2);
  if (is_one_of(spelling, "size_t uintptr_t uintmax_t")) return integer(64, true);
  if (is_one_of(spelling, "ssize_t ptrdiff_t intptr_t intmax_t off_t time_t"))
    return integer(64, false);
  const char *first = first_word(spelling);
  if (!strchr(spelling, '*') && !strstr(spelling, "__int128") &&
      is_one_of(first, "char short int long float double signed unsigned"))
    return keyword_arithmetic(spelling);
  return (CArithmetic){.kind = ARITHMETIC_NONE};
}
