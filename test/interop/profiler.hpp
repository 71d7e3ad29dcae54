// A profiler that NVTX finds in the program itself, and that writes down the ranges. For one file of a program only.
#pragma once

#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

#include <string>

namespace profiler {

inline std::string seen;

/// Only Weft's domain is followed. CUB has one too.
inline nvtxDomainHandle_t create_domain(const char* name) {
  return std::string(name) == "weft" ? reinterpret_cast<nvtxDomainHandle_t>(&seen) : nullptr;
}

inline int push(nvtxDomainHandle_t domain, const nvtxEventAttributes_t* event) {
  if (domain != nullptr) seen.append("(").append(event->message.ascii);
  return 0;
}

inline int pop(nvtxDomainHandle_t domain) {
  if (domain != nullptr) seen += ')';
  return 0;
}

inline int attach(NvtxGetExportTableFunc_t export_table) {
  NvtxFunctionTable table = nullptr;
  unsigned size = 0;
  static_cast<const NvtxExportTableCallbacks*>(export_table(NVTX_ETID_CALLBACKS))
      ->GetModuleFunctionTable(NVTX_CB_MODULE_CORE2, &table, &size);
  *table[NVTX_CBID_CORE2_DomainCreateA] = reinterpret_cast<NvtxFunctionPointer>(create_domain);
  *table[NVTX_CBID_CORE2_DomainRangePushEx] = reinterpret_cast<NvtxFunctionPointer>(push);
  *table[NVTX_CBID_CORE2_DomainRangePop] = reinterpret_cast<NvtxFunctionPointer>(pop);
  return 1;
}

}  // namespace profiler

extern "C" {
// NOLINTNEXTLINE(readability-identifier-naming, misc-definitions-in-headers): NVTX looks for this very definition.
NvtxInitializeInjectionNvtxFunc_t InitializeInjectionNvtx2_fnptr = profiler::attach;
}
