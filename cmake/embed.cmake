# Writes embedded.cpp, which holds the files NAMES of the folder DATA.

set(code "#include \"util/embedded.hpp\"\n\n#pragma GCC diagnostic ignored \"-Woverlength-strings\"\n\n")
string(APPEND code "std::optional<std::string_view> nightfix::find_embedded(std::string_view name) {\n")
foreach(name IN LISTS NAMES)
  file(READ "${DATA}/${name}" bytes HEX)
  file(SIZE "${DATA}/${name}" size)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  string(APPEND code "  if (name == \"${name}\") return std::string_view(\"${bytes}\", ${size});\n")
endforeach()
file(WRITE embedded.cpp "${code}  return std::nullopt;\n}\n")
