/* The fence of all threads is registered as the library loads, before that can be slow. */
#include "runtime/system.h"
#include "unit.h"

#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <unistd.h>

TEST(works_before_any_graph_opens) {
  bool worked = syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0) == 0;
  CU_ASSERT(worked == wake_can_fence_all_threads());
}
