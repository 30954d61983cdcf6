#include "core/jobs/unfinished.h"

#include "core/parse.h"
#include "core/text.h"

namespace senzing_tune::core::jobs {

Unfinished Unfinished::of(const Request& request) {
  return {request.database, request.task.kind, request.schema.str(), request.task.reverts};
}

std::optional<Unfinished> Unfinished::parse(std::string_view file_name, std::string_view text) {
  const std::vector<std::string> parts = split(file_name, ".");
  const auto database = static_cast<Oid>(parts.size() > 2 ? whole_number(parts[2]).value_or(0) : 0);
  for (const Word<Kind>& kind : kKinds) {
    for (const bool reverts : {false, true}) {
      Unfinished job{database, kind.value, "", reverts};
      if (!text.starts_with(job.text())) continue;
      job.schema = text.substr(job.text().size());
      if (job.file_name() == file_name) return job;
    }
  }
  return std::nullopt;
}

std::string Unfinished::file_name() const {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string name = concat(kUnfinishedPrefix, database, ".", word_for(kind, kKinds), ".");
  for (const unsigned char byte : schema) name += {kDigits[byte / 16], kDigits[byte % 16]};
  return name;
}

std::string Unfinished::text() const {
  return concat("senzing_tune unfinished job, format 1\n", reverts ? "revert" : "", "\n", schema);
}

Call Unfinished::resumption() const {
  static constexpr std::array kOperations{Operation::kSwap, Operation::kPrepareLoad,
                                          Operation::kFinishLoad, Operation::kRebuild};
  Call call{kOperations.at(static_cast<std::size_t>(kind)), schema};
  if (reverts) call.arguments.push_back({"revert"});
  return call;
}

}  // namespace senzing_tune::core::jobs
