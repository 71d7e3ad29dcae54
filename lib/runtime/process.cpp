// Symbols cannot do this job: hidden visibility, version scripts and RTLD_LOCAL each keep them apart. So every copy
// of Weft puts a note in its program headers, which leads to some pointers, and all use those of the first that loaded.
#include "process.hpp"

#include <dlfcn.h>
#include <link.h>

#include <atomic>
#include <cstddef>
#include <cstring>
#include <deque>

#include "weft/core/config.hpp"
#include "weft/version.hpp"

namespace weft::detail {
namespace {

constexpr char note_name[] = "Weft";
constexpr auto part_count = static_cast<std::size_t>(shared_part::count);

/// Copies share only if they lay the state out alike. A deque's size tells the standard libraries and their modes
/// apart.
constexpr unsigned note_type = WEFT_VERSION << 10 | sizeof(std::deque<int>) << 1 | (on_gpu ? 1 : 0);

/// The note's contents are the distance from themselves to the pointers.
[[gnu::used, gnu::noinline]] void emit_note() {
  asm volatile(
      ".pushsection .bss\n .balign 8\n 1: .zero %c0\n .popsection\n"
      ".pushsection .note.weft, \"a\", %%note\n .balign 4\n .long 5, 4, %c1\n .asciz \"Weft\"\n"
      ".balign 4\n .long 1b - .\n .popsection"
      :
      : "i"(part_count * sizeof(void*)), "i"(note_type));
}

void** pointers_noted_in(const dl_phdr_info& module, const ElfW(Phdr) & segment) {
  const std::size_t alignment = max_of<std::size_t>(segment.p_align, 4);
  const auto padded = [&](std::size_t bytes) { return (bytes + alignment - 1) / alignment * alignment; };
  char* const notes = reinterpret_cast<char*>(module.dlpi_addr + segment.p_vaddr);  // NOLINT(performance-no-int-to-ptr)
  ElfW(Nhdr) note{};
  for (std::size_t at = 0; at + sizeof(note) <= segment.p_memsz;) {
    std::memcpy(&note, notes + at, sizeof(note));
    const std::size_t contents = padded(at + sizeof(note) + note.n_namesz);
    if (note.n_type == note_type && note.n_namesz == sizeof(note_name) &&
        std::memcmp(notes + at + sizeof(note), note_name, sizeof(note_name)) == 0) {
      std::int32_t distance = 0;
      std::memcpy(&distance, notes + contents, sizeof(distance));
      return reinterpret_cast<void**>(notes + contents + distance);
    }
    at = padded(contents + note.n_descsz);
  }
  return nullptr;
}

/// Keeps dlclose from unloading the library that holds `address`.
void keep_loaded(const void* address) {
  Dl_info library{};
  if (dladdr(address, &library) != 0) dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

void** find_pointers() {
  static void* own[part_count];  // For a program whose linker script drops notes.
  void** first = own;
  const auto search = [](dl_phdr_info* module, std::size_t /*size*/, void* result) {
    for (int n = 0; n < module->dlpi_phnum; ++n) {
      if (module->dlpi_phdr[n].p_type != PT_NOTE) continue;
      if (void** const found = pointers_noted_in(*module, module->dlpi_phdr[n])) {
        *static_cast<void***>(result) = found;
        return 1;
      }
    }
    return 0;
  };
  dl_iterate_phdr(search, static_cast<void*>(&first));
  keep_loaded(static_cast<void*>(first));
  keep_loaded(static_cast<void*>(own));  // The state, and containers that other libraries hold, lead back to this code.
  return first;
}

}  // namespace

void* process_wide(shared_part part, void* (*make)(), void (*discard)(void*)) {
  static void** const pointers = find_pointers();
  const std::atomic_ref<void*> pointer(pointers[static_cast<std::size_t>(part)]);
  void* object = pointer.load();
  if (object != nullptr) return object;
  void* const made = make();
  if (pointer.compare_exchange_strong(object, made)) return made;
  discard(made);
  return object;
}

}  // namespace weft::detail
