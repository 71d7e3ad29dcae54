// detail::launch(call, grid, functor), from whichever back end this file is compiled for.
#pragma once

#include "weft/block/context.hpp"
#include "weft/block/grid.hpp"
#include "weft/detail/runtime/call.hpp"

#if defined(WEFT_BACKEND_CPU)
#include "weft/detail/runtime/cpu_executor.hpp"
#else
#include "weft/detail/runtime/gpu_launcher.hpp"
#endif
