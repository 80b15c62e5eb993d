# Writes the C++ source OUTPUT, whose function NAME gives every file under the folder DIST.
# Where FORMAT is ELF, the assembler includes the files, so nothing large is parsed. Elsewhere they
# are arrays, since MSVC has no inline assembler and limits a string to 64 KB.
file(GLOB_RECURSE paths RELATIVE ${DIST} ${DIST}/*)
set(data "")
set(rows "")
set(count 0)
foreach(path ${paths})
  file(SIZE ${DIST}/${path} size)
  # The hash also makes this source change with the file, which a compiler cache needs.
  file(SHA256 ${DIST}/${path} hash)
  set(symbol framescope_${NAME}_${count})
  if(FORMAT STREQUAL "ELF")
    string(APPEND data "asm(R\"(.pushsection .rodata
${symbol}: .incbin \"${DIST}/${path}\"
.popsection)\");
extern \"C\" [[gnu::visibility(\"hidden\")]] const char ${symbol}[];
")
  else()
    # Eight bytes to a number make the compiler's work that much less. They are little-endian.
    file(READ ${DIST}/${path} bytes HEX)
    math(EXPR padding "8 - ${size} % 8")
    string(REPEAT "00" ${padding} zeros)
    string(REGEX REPLACE "(..)(..)(..)(..)(..)(..)(..)(..)" "0x\\8\\7\\6\\5\\4\\3\\2\\1,\n"
      words "${bytes}${zeros}")
    string(APPEND data "static const unsigned long long ${symbol}[] = {\n${words}};\n")
    set(symbol "reinterpret_cast<const char*>(${symbol})")
  endif()
  string(APPEND rows "      {\"/${path}\", {${symbol}, ${size}}, \"${hash}\"},\n")
  math(EXPR count "${count} + 1")
endforeach()
file(WRITE ${OUTPUT} "// Written by embed_files.cmake.
#include \"api/dashboard.h\"

${data}
std::span<const framescope::api::BuiltInFile> framescope::api::${NAME}() {
  static const std::vector<BuiltInFile> files = {
${rows}  };
  return files;
}
")
