// What the layers use of the NDK's header of this name, from its reference.
#pragma once

extern "C" {

enum android_LogPriority { ANDROID_LOG_WARN = 5, ANDROID_LOG_ERROR = 6 };

int __android_log_write(int prio, const char* tag,
                        const char* text);  // NOLINT(*-reserved-identifier)
}
