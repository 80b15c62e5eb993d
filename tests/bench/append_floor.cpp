// In a file of its own, so that the compiler can neither inline the call nor drop the stores.
#include "append_floor.h"

#include <cstddef>

/// As large as a context's buffer.
constexpr std::size_t kRecords = (8U << 20) / sizeof(Record);

thread_local std::array<Record, kRecords> ring;
thread_local std::size_t appended;

void append_to_ring(const Record& record) { ring[appended++ % kRecords] = record; }
