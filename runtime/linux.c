/* All that is particular to Linux. */
#include "system.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <linux/membarrier.h>
#include <sched.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <time.h>
#include <unistd.h>

#include "quota.h"
#include "sync.h"

enum { MOST_CPUS = 8192 };

int64_t wake_clock(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * WAKE_S + now.tv_nsec;
}

void wake_futex_wait(uint32_t *word, uint32_t expected, int64_t deadline) {
  struct timespec until = {deadline / WAKE_S, deadline % WAKE_S};
  /* ThreadSanitizer puts off a signal's handler until the wait returns. After a signal a timed wait
   * does, but an untimed one is restarted. */
  bool timed = deadline != WAKE_FOREVER || thread_sanitizer_is_present();
  syscall(SYS_futex, word, FUTEX_WAIT_BITSET_PRIVATE, expected, timed ? &until : NULL, NULL,
          FUTEX_BITSET_MATCH_ANY);
}

void wake_futex_wake(uint32_t *word) {
  int saved = errno;
  syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT_MAX);
  errno = saved;
}

/* ThreadSanitizer cannot see this fence, so under it the runtime takes its fenced paths. A child
 * of fork() stays registered. */
bool wake_can_fence_all_threads(void) {
  return !thread_sanitizer_is_present() &&
         syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0, 0) == 0;
}

/* Registering is instant while a process has one thread, and takes about 10 ms ever after. */
__attribute__((constructor)) static void register_while_alone(void) {
  int saved = errno;
  wake_can_fence_all_threads();
  errno = saved;
}

/* Once registered, the call fails only while the kernel is short of memory. */
void wake_fence_all_threads(void) {
  while (syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0) != 0 && errno == ENOMEM)
    sched_yield();
}

int wake_bell_open(void) { return eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK); }

void wake_bell_ring(int bell) {
  int saved = errno;
  eventfd_write(bell, 1);
  errno = saved;
}

void wake_bell_silence(int bell) {
  eventfd_t rings;
  eventfd_read(bell, &rings);
}

int wake_timer_open(void) { return timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK); }

void wake_timer_set(int timer, int64_t deadline) {
  struct itimerspec setting = {0};
  if (deadline != WAKE_FOREVER)
    setting.it_value = (struct timespec){deadline / WAKE_S, deadline % WAKE_S};
  timerfd_settime(timer, TFD_TIMER_ABSTIME, &setting, NULL);
}

/* Only epoll knows which devices it takes: a terminal, yes; /dev/null, no. */
static int can_poll_device(int fd) {
  int probe = epoll_create1(EPOLL_CLOEXEC);
  if (probe < 0) return -1;
  int result = epoll_ctl(probe, EPOLL_CTL_ADD, fd, &(struct epoll_event){0}) == 0 ? 1
               : errno == EPERM                                                   ? 0
                                                                                  : -1;
  int saved = errno;
  close(probe);
  errno = saved;
  return result;
}

int wake_can_poll(int fd) {
  struct stat status;
  if (fstat(fd, &status) != 0) return -1;
  if (S_ISSOCK(status.st_mode) || S_ISFIFO(status.st_mode)) return 1;
  if (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)) return 0;
  return can_poll_device(fd);
}

void wake_name_thread(const char *name) { prctl(PR_SET_NAME, name); }

bool wake_pin_thread(int64_t cpu) {
  cpu_set_t set[MOST_CPUS / CPU_SETSIZE] = {0};
  if (cpu >= 0 && cpu < MOST_CPUS) CPU_SET_S((size_t)cpu, sizeof set, set);
  return sched_setaffinity(0, sizeof set, set) == 0;
}

/* On Linux, niceness belongs to the thread. */
bool wake_nice_thread(int64_t niceness) {
  errno = EINVAL;
  return niceness >= -20 && niceness <= 19 &&
         setpriority(PRIO_PROCESS, (id_t)syscall(SYS_gettid), (int)niceness) == 0;
}

int wake_thread_state_open(void) { return open("/proc/thread-self/stat", O_RDONLY | O_CLOEXEC); }

/* The file starts "ID (NAME) STATE". */
bool wake_thread_is_blocked(int state_file) {
  char start[64] = "";
  if (pread(state_file, start, sizeof start - 1, 0) <= 0) return false;
  const char *name_end = strrchr(start, ')');
  return name_end && name_end[1] && (name_end[2] == 'S' || name_end[2] == 'D');
}

int wake_usable_cores(void) {
  cpu_set_t set[MOST_CPUS / CPU_SETSIZE];
  return sched_getaffinity(0, sizeof set, set) == 0 ? CPU_COUNT_S(sizeof set, set) : 1;
}

int wake_cpus(void) {
  int saved = errno;
  int cores = wake_usable_cores();
  int quota = wake_cpu_quota("/proc/self/cgroup", "/sys/fs/cgroup");
  errno = saved;
  return quota < cores ? quota : cores;
}

void wake_prefer_huge_pages(void *memory, size_t size) {
  const size_t huge_page = (size_t)2 << 20;
  size_t before = -(uintptr_t)memory & (huge_page - 1);
  if (size >= before + huge_page)
    madvise((char *)memory + before, (size - before) & ~(huge_page - 1), MADV_HUGEPAGE);
}

uint64_t wake_random_seed(void) {
  uint64_t seed = (uint64_t)wake_clock();
  /* A request this small fails only in a sandbox that forbids it; then the clock must do. */
  if (getrandom(&seed, sizeof seed, 0) < 0) seed *= 0x9E3779B97F4A7C15U;
  return seed;
}
