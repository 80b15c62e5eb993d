// Writes framescope(1).
#include "cli/manual/manual.h"
#include "cli/terminal.h"

namespace framescope::cli::manual {
namespace {

constexpr const char* kOpening = R"(.nh
.ad l
.SH NAME
framescope \- remote GPU frame profiler
.SH SYNOPSIS
.B framescope
.I COMMAND
.RI [ OPTIONS ]
.SH DESCRIPTION
Framescope records the passes, draws and GPU times of a program's frames, keeps them in an archive,
and shows them in a browser.
Each command works on a local archive, or on a team's server.
.SH OPTIONS
Every command takes these.
)";

constexpr const char* kClosing = R"(.SH EXIT STATUS
.TP
.B 0
Done.
.TP
.B 1
.B compare \-\-check
found a regression,
.B verify
found damage, or
.B doctor
found a problem.
.TP
.B 2
Wrong usage, bad input, or a server that is unreachable or refuses.
.TP
.B 3
.B compare \-\-check
lacks the evidence to pass.
.PP
.B run
and
.B demo
exit with the program's status.
.SH FILES
.TP
.I ~/.local/share/framescope
The default archive.
.TP
.IR /etc/framescope/framescope.toml ", " /var/lib/framescope
The settings and the archive of framescope.service.
.SH EXAMPLES
.nf
framescope run \-\-frames 300 \-\- glmark2\-es2
framescope show latest
framescope compare build:A build:B \-\-check
.fi
.SH SEE ALSO
The whole manual is in
.IR share/doc/framescope/docs ,
under the prefix that Framescope is installed in.
Begin with
.IR install.md .
)";

std::string roff(const std::string& text) {
  // Otherwise the line could be a request.
  std::string escaped = text.starts_with('.') ? "\\&" : "";
  for (const char letter : text) {
    escaped += letter == '\\'   ? "\\e"
               : letter == '-'  ? "\\-"
               : letter == '\'' ? "\\(aq"
               : letter == '"'  ? "\\(dq"
               : letter == '\n' ? "\n.br\n\\&"
                                : std::string{letter};
  }
  return escaped;
}

std::string option_list(const std::vector<Option>& options) {
  std::string list;
  for (const Option& option : options) {
    list += ".TP\n\\fB" + roff(listed(option.names, ", ")) + "\\fR";
    if (!option.value.empty()) list += " \\fI" + roff(option.value) + "\\fR";
    list += "\n" + roff(option.help) + ".\n";
  }
  return list;
}

}  // namespace

std::string man_page(const Topic& program) {
  std::string page = ".TH FRAMESCOPE 1 \"\" \"Framescope " FRAMESCOPE_VERSION "\"\n";
  page += kOpening + option_list(program.options);
  for (const Topic* topic : all_topics(program)) {
    if (topic == &program) continue;
    if (!topic->heading.empty()) page += ".SH \"Commands: " + roff(topic->heading) + "\"\n";
    page += ".SS \"framescope " + roff(topic->path + " " + topic->usage) + "\"\n" +
            roff(topic->help) + ".\n" + option_list(topic->options);
    if (!topic->footer.empty()) page += ".PP\n" + roff(topic->footer) + "\n";
  }
  return page + kClosing;
}

}  // namespace framescope::cli::manual
