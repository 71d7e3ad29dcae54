# Writes OUTPUT, a C++ file that holds the headers ROOTS and all that they may include from FOLDERS, and OUTPUT.d.
# Conditions are not evaluated, so it holds a few that NVRTC never opens.
cmake_minimum_required(VERSION 3.25)

set(names ${ROOTS})
set(unread ${ROOTS})
set(listed "")
set(texts "")
set(paths "")
while(unread)
  list(POP_FRONT unread name)
  unset(path)
  foreach(folder IN LISTS FOLDERS)
    if(NOT path AND EXISTS "${folder}/${name}")
      set(path "${folder}/${name}")
    endif()
  endforeach()
  if(NOT path)
    continue()
  endif()

  file(READ "${path}" text)
  string(APPEND listed "\"${name}\",\n")
  string(APPEND texts "R\"header(${text})header\",\n")
  string(REPLACE " " "\\ " path "${path}")
  string(APPEND paths " ${path}")

  # Of the toolkit's own headers NVRTC needs only those of the half types, having the rest built in.
  string(REGEX MATCHALL "\n *# *include *[<\"]((weft|cuda|nv)/[^>\"]+|cuda_(fp|bf)16\\.h)[>\"]" lines "\n${text}")
  foreach(line IN LISTS lines)
    string(REGEX REPLACE ".*[<\"](.+)[>\"]" "\\1" included "${line}")
    if(NOT included IN_LIST names)
      list(APPEND names ${included})
      list(APPEND unread ${included})
    endif()
  endforeach()
endwhile()

string(SHA256 digest "${listed}${texts}")
file(WRITE "${OUTPUT}" "#include \"${CMAKE_CURRENT_LIST_DIR}/../compiler/headers.hpp\"
namespace weft::detail::compiler {
constexpr const char* names[] = {${listed}};
constexpr const char* texts[] = {${texts}};
constinit const std::span<const char* const> header_names = names;
constinit const std::span<const char* const> header_texts = texts;
const char* const header_digest = \"${digest}\";
}
")
string(REPLACE " " "\\ " target "${OUTPUT}")
file(WRITE "${OUTPUT}.d" "${target}:${paths}\n")
