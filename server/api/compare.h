// A comparison as it is asked for, and as it is answered. dashboard/client/compare-types.ts
// describes both.
#pragma once

#include "analysis/comparison.h"
#include "api/json.h"
#include "api/request.h"
#include "live/sides.h"
#include "storage/acceptances.h"

namespace framescope::api {

namespace gate = analysis::gate;

struct CompareRequest {
  live::SidesQuery sides;
  analysis::Selection selection;
  gate::GateRules rules;
  bool detail = false;
};

/// From a GET's parameters or a POST's body. Throws a 400 that says what is wrong.
CompareRequest read_compare_request(const Request& request);
/// The dashboard's path for the same comparison.
std::string compare_link(const CompareRequest& request, const live::Sides& sides);

struct ComparedRun {
  std::string recording;
  std::uint32_t stream = 0;
  /// Without its passes.
  analysis::RunDigest digest;
  std::vector<std::string> captures;
};

/// What a case's result refers to.
struct CaseSources {
  std::vector<ComparedRun> base;
  std::vector<ComparedRun> head;
  std::vector<storage::AcceptanceRow> acceptances;
};

struct Comparison {
  CompareRequest request;
  live::Sides sides;
  /// In step with each other.
  std::vector<gate::CaseResult> cases;
  std::vector<CaseSources> sources;
  gate::Conclusion conclusion;
};

void write_comparison(Json& json, const Comparison& comparison);
void write_acceptance_fields(Json& json, const storage::AcceptanceRow& acceptance);

}  // namespace framescope::api
