#include "nvrtc.hpp"

#include <dlfcn.h>
#include <nvrtc.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <vector>

#include "headers.hpp"
#include "source.hpp"
#include "weft/core/errors.hpp"

namespace weft::detail::compiler {
namespace {

constexpr const char* options[] = {
    "-std=c++20",
    "-default-device",
    "-device-int128",
    "-no-source-include",
    "-no-cache",
    "-minimal",
    "-w",
    "-DWEFT_BACKEND_CUDA",
    "-DNDEBUG",
    "-D_CCCL_META_UNROLL_LIMIT=2",  // libcu++ otherwise spends half a second on expanding one macro.
};

/// Opens the file that WEFT_NVRTC names; or else the one on the loader's path, or in the toolkit that built Weft.
void* open_nvrtc(const char* call) {
  const char* const chosen = secure_getenv("WEFT_NVRTC");
  const std::vector<const char*> paths = chosen != nullptr && *chosen != '\0'
                                             ? std::vector{chosen}
                                             : std::vector{WEFT_NVRTC_NAME, WEFT_TOOLKIT_LIBRARIES "/" WEFT_NVRTC_NAME};
  std::string failures;
  for (const char* path : paths) {
    if (void* const library = dlopen(path, RTLD_LAZY | RTLD_LOCAL)) return library;
    failures += std::string(failures.empty() ? "" : "; ") + dlerror();
  }
  throw device_error(std::string(call) + ": this call is compiled at first use, but NVRTC cannot be loaded (" +
                     failures + "); install the CUDA Toolkit's " WEFT_NVRTC_NAME ", or set WEFT_NVRTC to its path");
}

class nvrtc {
 public:
  explicit nvrtc(const char* call) : call_(call), library_(open_nvrtc(call)) { open_builtins(); }

 private:
  template <class Function>
  Function* find(const char* name) const {
    if (void* const found = dlsym(library_, name)) return reinterpret_cast<Function*>(found);
    throw device_error(std::string(call_) + ": the NVRTC that was loaded has no " + name);
  }

  /// NVRTC opens its other half by name alone, which fails outside the loader's path unless that is open already.
  void open_builtins() const {
    int major = 0;
    int minor = 0;
    Dl_info own{};
    if (version(&major, &minor) != NVRTC_SUCCESS || dladdr(reinterpret_cast<void*>(version), &own) == 0) return;
    const std::string name = "libnvrtc-builtins.so." + std::to_string(major) + "." + std::to_string(minor);
    dlopen(std::filesystem::path(own.dli_fname).replace_filename(name).c_str(), RTLD_LAZY | RTLD_LOCAL);
  }

  const char* call_;
  void* library_;

 public:
#define WEFT_FIND(name, theirs) decltype(theirs)* const name = find<decltype(theirs)>(#theirs)
  WEFT_FIND(version, nvrtcVersion);
  WEFT_FIND(describe, nvrtcGetErrorString);
  WEFT_FIND(count_architectures, nvrtcGetNumSupportedArchs);
  WEFT_FIND(list_architectures, nvrtcGetSupportedArchs);
  WEFT_FIND(create, nvrtcCreateProgram);
  WEFT_FIND(destroy, nvrtcDestroyProgram);
  WEFT_FIND(ask_for, nvrtcAddNameExpression);
  WEFT_FIND(compile, nvrtcCompileProgram);
  WEFT_FIND(symbol_of, nvrtcGetLoweredName);
  WEFT_FIND(log_size, nvrtcGetProgramLogSize);
  WEFT_FIND(log, nvrtcGetProgramLog);
  WEFT_FIND(cubin_size, nvrtcGetCUBINSize);
  WEFT_FIND(cubin, nvrtcGetCUBIN);
  WEFT_FIND(ptx_size, nvrtcGetPTXSize);
  WEFT_FIND(ptx, nvrtcGetPTX);
#undef WEFT_FIND
};

class program {
 public:
  program(const nvrtc& api, const std::string& source, const char* call) : api_(api), call_(call) {
    check(api.create(&handle_, source.c_str(), "kernel", static_cast<int>(header_names.size()), header_texts.data(),
                     header_names.data()));
  }
  program(const program&) = delete;
  program& operator=(const program&) = delete;
  ~program() { api_.destroy(&handle_); }

  kernel_image compile(int capability) const {
    const int target = newest_architecture_up_to(capability);
    const bool is_exact = target == capability;
    const std::string architecture = (is_exact ? "-arch=sm_" : "-arch=compute_") + std::to_string(target);
    std::vector<const char*> words(std::begin(options), std::end(options));
    words.push_back(architecture.c_str());

    check(api_.ask_for(handle_, kernel_expression));
    if (const nvrtcResult status = api_.compile(handle_, static_cast<int>(words.size()), words.data());
        status != NVRTC_SUCCESS) {
      throw error(std::string(call_) + ": a kernel did not compile (" + api_.describe(status) + "):\n" +
                  fetch(api_.log_size, api_.log).c_str());
    }
    const char* symbol = nullptr;
    check(api_.symbol_of(handle_, kernel_expression, &symbol));
    return {symbol, is_exact ? fetch(api_.cubin_size, api_.cubin) : fetch(api_.ptx_size, api_.ptx)};
  }

 private:
  void check(nvrtcResult status) const {
    if (status != NVRTC_SUCCESS) throw device_error(std::string(call_) + ": " + api_.describe(status));
  }

  int newest_architecture_up_to(int capability) const {
    int count = 0;
    check(api_.count_architectures(&count));
    std::vector<int> known(count);
    check(api_.list_architectures(known.data()));
    std::erase_if(known, [&](int architecture) { return architecture > capability; });
    return known.empty() ? capability : std::ranges::max(known);
  }

  std::string fetch(decltype(nvrtcGetPTXSize)* measure, decltype(nvrtcGetPTX)* copy) const {
    std::size_t size = 0;
    check(measure(handle_, &size));
    std::string bytes(size, '\0');
    check(copy(handle_, bytes.data()));
    return bytes;
  }

  const nvrtc& api_;
  const char* call_;
  nvrtcProgram handle_ = nullptr;
};

}  // namespace

std::string compilation_key(const std::string& source, int capability) {
  std::string key = std::string(header_digest) + " " WEFT_NVRTC_NAME " " + std::to_string(capability);
  for (const char* option : options) key.append(" ").append(option);
  return key + "\n" + source;
}

kernel_image compile(const std::string& source, int capability, const char* call) {
  static const nvrtc api(call);
  return program(api, source, call).compile(capability);
}

}  // namespace weft::detail::compiler
