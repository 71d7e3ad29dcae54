# shellcheck shell=bash
# Sourced by the scripts that build, with `root` set to the checkout.

# Prints the compute capability of the first GPU, such as 90, or nothing if there is none.
gpu_architecture() {
  nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null | grep -m1 -xE '[0-9]+\.[0-9]' | tr -d . || true
}

# configure [preset [cmake arguments]] sets `preset`, by default to the back end that this machine allows, and `build`.
configure() {
  local architecture options=()
  architecture=$(gpu_architecture)
  preset=${1:-$([ -n "$architecture" ] && echo cuda || echo cpu)}
  build=$root/build/$preset
  if [ "$preset" = cuda ] && [ -n "$architecture" ] && [ -z "${CUDAARCHS:-}" ]; then
    options=("-DCMAKE_CUDA_ARCHITECTURES=${architecture/#90/90a}-real")
  fi
  # Make does not start on a program until its libraries are built, and so leaves cores idle.
  if [ ! -e "$build/CMakeCache.txt" ] && [ -z "${CMAKE_GENERATOR:-}" ] && command -v ninja >/dev/null; then
    options+=(-G Ninja)
  fi
  [ -z "${WEFT_WERROR:-}" ] || options+=("-DWEFT_WERROR=$WEFT_WERROR")
  cmake -S "$root" --preset "$preset" --log-level=WARNING "${options[@]}" "${@:2}" >/dev/null
}
