// The stand-in phone is a folder, named by $PHONE, which phone/commands.sh describes.
#pragma once

#include <string>

namespace framescope::android::test {

std::string phone_path(const std::string& name);
/// Empty if there is no such file.
std::string phone_file(const std::string& name);
/// A global setting, which Android gives only to the app that is being debugged.
std::string debug_layers(const char* setting, const std::string& package);
/// Ends the app with a message in the log's crash buffer.
[[noreturn]] void fail(const std::string& why);

}  // namespace framescope::android::test
