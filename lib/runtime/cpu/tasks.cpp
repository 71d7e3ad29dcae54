#include <omp.h>

#include "weft/detail/runtime/first_exception.hpp"
#include "weft/host/loops.hpp"

namespace weft::detail {

void run_tasks(index count, callback<void(index)> task) {
  if (count == 1) return task(0);
  first_exception failure;
#pragma omp parallel for schedule(dynamic, 1 + count / 1024)
  for (index n = 0; n < count; ++n) failure.attempt([&] { task(n); });
  failure.rethrow();
}

int task_threads() { return omp_get_max_threads(); }

}  // namespace weft::detail
