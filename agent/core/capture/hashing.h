// xxHash, compiled in, so that there is no library to link and no symbol to clash.
#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>
