// Hands the commands to CLI11, and checks the values of flags.
#include "cli/flags.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <charconv>
#include <map>

#include "cli/terminal.h"
#include "schema/protocol.h"

namespace framescope::cli {
namespace {

constexpr int kWrongUsage = 2;

template <typename Number>
std::optional<Number> whole_text_as(std::string_view text) {
  Number value{};
  const auto read = std::from_chars(text.data(), text.data() + text.size(), value);
  if (read.ec != std::errc{} || read.ptr != text.data() + text.size()) return {};
  return value;
}

/// A type of its own, so that `choices_of` can know it again.
struct Choosing {
  Words choices;
  Flag::Take take;

  void operator()(const std::string& value) const {
    const std::string word = CLI::detail::to_lower(value);
    if (std::find(choices.begin(), choices.end(), word) == choices.end()) {
      throw std::invalid_argument("expected one of " + CLI::detail::join(choices, ", "));
    }
    take(word);
  }
};

class UsageFormatter : public CLI::Formatter {
 public:
  explicit UsageFormatter(std::string usage) : usage_(std::move(usage)) {}
  std::string make_usage(const CLI::App*, std::string) const override {
    return "Usage: " + usage_ + "\n";
  }

 private:
  std::string usage_;
};

void declare(CLI::App& app, const Flag& flag, const char* group) {
  const auto take = [&flag](const CLI::results_t& values) {
    try {
      for (const std::string& value : values) flag.take(value);
    } catch (const std::invalid_argument& error) {
      throw CLI::ValidationError(flag.name, error.what());
    }
    return true;
  };
  const std::string help = flag.help != nullptr ? flag.help : "";
  CLI::Option* option = flag.type == nullptr
                            ? app.add_flag_callback(
                                  flag.name, [take] { take({""}); }, help)
                            : app.add_option(flag.name, take, help)->type_name(flag.type);
  option->group(flag.help != nullptr ? group : "");
  if (flag.count != Flag::kOnce) option->take_all();
  if (flag.count == Flag::kList) option->delimiter(',')->allow_extra_args();
}

class Grammar {
 public:
  Grammar(const std::vector<Group>& groups, const std::vector<Flag>& shared) : shared_(shared) {
    root_.set_version_flag("--version", "framescope " FRAMESCOPE_VERSION);
    root_.footer("framescope COMMAND --help lists a command's flags.");
    describe(root_, {nullptr, "framescope", "framescope COMMAND [OPTIONS]"});
    for (const Group& group : groups) {
      for (const Command& command : group.commands) add(root_, command, group.heading);
    }
  }

  Invocation read(const Words& words) {
    // What follows "--" is no flag of ours, whatever it looks like.
    const auto dashes = std::find(words.begin(), words.end(), "--");
    try {
      root_.parse(Words(std::make_reverse_iterator(dashes), words.rend()));
    } catch (const CLI::Success& request) {
      return {.status = root_.exit(request)};
    } catch (const CLI::ParseError& error) {
      return refuse(error.what());
    }
    const CLI::App& app = chosen();
    const Entry& entry = entries_.at(&app);
    const bool runs = entry.command != nullptr && entry.command->run;
    Words operands = root_.remaining(true);
    const bool wants_dashes = runs && entry.usage.find("-- ") != std::string::npos;
    if (wants_dashes && dashes == words.end() && !operands.empty()) {
      return refuse("the program goes after --: " + entry.usage);
    }
    for (const std::string& word : operands) {
      if (!runs || wants_dashes || (word.size() > 1 && word[0] == '-') ||
          operands.size() != app.remaining().size()) {
        return refuse("not expected: " + word);
      }
    }
    if (!runs) {
      std::fputs(app.help().c_str(), stderr);
      return {.status = kWrongUsage};
    }
    if (dashes != words.end()) operands.insert(operands.end(), dashes + 1, words.end());
    if (operands.size() < entry.command->least || operands.size() > entry.command->most ||
        (!operands.empty() && operands[0].empty())) {
      return refuse("usage: " + entry.usage);
    }
    return {entry.command, operands};
  }

 private:
  struct Entry {
    const Command* command;
    /// Such as "framescope token create".
    std::string path;
    std::string usage;
  };

  void describe(CLI::App& app, const Entry& entry) {
    // Operands are taken from the extras, since CLI11 would split one such as "[a,b]".
    app.allow_extras()->require_subcommand(0, 1);
    app.formatter(std::make_shared<UsageFormatter>(entry.usage));
    for (const Flag& flag : shared_) declare(app, flag, "Options of every command");
    entries_.emplace(&app, entry);
  }

  void add(CLI::App& parent, const Command& command, const char* heading) {
    CLI::App& app = *parent.add_subcommand(command.name, command.help)->group(heading);
    app.footer(command.footer);
    const std::string path = entries_.at(&parent).path + " " + command.name;
    describe(app,
             {&command, path, path + " " + (*command.usage != 0 ? command.usage : "[OPTIONS]")});
    for (const Flag& flag : command.flags) declare(app, flag, "Options");
    for (const Command& action : command.actions) add(app, action, "Actions");
  }

  [[nodiscard]] const CLI::App& chosen() const {
    const CLI::App* app = &root_;
    while (!app->get_subcommands().empty()) app = app->get_subcommands().front();
    return *app;
  }

  [[nodiscard]] Invocation refuse(const std::string& cause) const {
    tell(cause);
    tell("see: " + entries_.at(&chosen()).path + " --help");
    return {.status = kWrongUsage};
  }

  const std::vector<Flag>& shared_;
  CLI::App root_{"Framescope, a remote GPU frame profiler.", "framescope"};
  std::map<const CLI::App*, Entry> entries_;
};

}  // namespace

Flag::Take keep(Text& text) {
  return [&text](const std::string& value) { text = value; };
}

Flag::Take keep(Words& words) {
  return [&words](const std::string& value) { words.push_back(value); };
}

Flag::Take keep(bool& given) {
  return [&given](const std::string&) { given = true; };
}

Flag::Take label(Flag::Take take) {
  return [take = std::move(take)](const std::string& value) {
    if (value.size() > wire::kMaxTextBytes) {
      throw std::invalid_argument("a label is at most 1,024 bytes");
    }
    take(value);
  };
}

Flag::Take one_of(Words choices, Flag::Take take) {
  return Choosing{std::move(choices), std::move(take)};
}

Words choices_of(const Flag& flag) {
  const auto* choosing = flag.take.target<Choosing>();
  return choosing != nullptr ? choosing->choices : Words();
}

Flag::Take whole(std::int64_t least, std::int64_t most, std::optional<std::int64_t>& number) {
  return [=, &number](const std::string& value) { number = read_whole(value, least, most); };
}

Flag::Take seconds(double least, double most, std::function<void(Seconds)> take) {
  return [=, take = std::move(take)](const std::string& value) {
    const std::string digits = value.substr(0, value.size() - (value.ends_with('s') ? 1 : 0));
    take(Seconds(read_real(digits, "seconds", least, most)));
  };
}

std::int64_t read_whole(const std::string& text, std::int64_t least, std::int64_t most) {
  const auto value = whole_text_as<std::int64_t>(text);
  if (value && *value >= least && *value <= most) return *value;
  throw std::invalid_argument("expected a whole number from " + std::to_string(least) + " to " +
                              counted(static_cast<double>(most)));
}

double read_real(const std::string& text, const char* unit, double least, double most) {
  const auto value = whole_text_as<double>(text);
  if (value && *value >= least && *value <= most) return *value;
  throw std::invalid_argument(std::string("expected ") + unit + ", from " + fixed(least, 3) +
                              " to " + counted(most));
}

Invocation read_command_line(const Words& words, const std::vector<Group>& groups,
                             const std::vector<Flag>& shared) {
  return Grammar(groups, shared).read(words);
}

}  // namespace framescope::cli
