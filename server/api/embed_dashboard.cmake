# Writes the C++ source OUTPUT, which builds every file under the folder DIST into the program.
# The assembler includes the files, so nothing large is parsed.
file(GLOB_RECURSE paths RELATIVE ${DIST} ${DIST}/*)
set(data "")
set(rows "")
set(count 0)
foreach(path ${paths})
  file(SIZE ${DIST}/${path} size)
  # The hash makes this source change with the file, which a compiler cache needs.
  file(SHA256 ${DIST}/${path} hash)
  set(symbol framescope_dashboard_${count})
  string(APPEND data "// ${hash}
asm(R\"(.pushsection .rodata
${symbol}: .incbin \"${DIST}/${path}\"
.popsection)\");
extern \"C\" [[gnu::visibility(\"hidden\")]] const char ${symbol}[];
")
  string(APPEND rows "      {\"/${path}\", {${symbol}, ${size}}},\n")
  math(EXPR count "${count} + 1")
endforeach()
file(WRITE ${OUTPUT} "// Written by embed_dashboard.cmake.
#include \"api/dashboard.h\"

${data}
std::span<const framescope::api::DashboardFile> framescope::api::dashboard_files() {
  static const std::vector<DashboardFile> files = {
${rows}  };
  return files;
}
")
