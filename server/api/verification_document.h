// What verifying an archive found, as the route and the command both give it.
#pragma once

#include "ingest/verification.h"

namespace framescope::api {

std::string verification_document(const ingest::Verification& found);

}  // namespace framescope::api
