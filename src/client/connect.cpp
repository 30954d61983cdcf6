#include "client/connect.h"

#include <libpq-fe.h>

#include <array>
#include <future>
#include <thread>

#include "client/interrupt.h"

namespace senzing_tune::client {

namespace {

// A server that has failed over may never answer again.
const Parameters kDefaults{{"fallback_application_name", "senzing-tune"},
                           {"connect_timeout", "10"},
                           {"keepalives_idle", "30"},
                           {"keepalives_interval", "10"},
                           {"keepalives_count", "3"},
                           {"tcp_user_timeout", "60000"}};

// The call is left to end by itself if the wait is given up.
template <typename Call>
auto in_background(Call call, const std::function<bool()>& gives_up)
    -> std::optional<decltype(call())> {
  std::packaged_task task(std::move(call));
  auto result = task.get_future();
  std::thread(std::move(task)).detach();
  while (result.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready) {
    if (gives_up()) return std::nullopt;
  }
  return result.get();
}

Handle connect_with(const Parameters& parameters) {
  std::vector<const char*> keywords;
  std::vector<const char*> values;
  for (const auto& [keyword, value] : parameters) {
    keywords.push_back(keyword.c_str());
    values.push_back(value.c_str());
  }
  keywords.push_back(nullptr);
  return {PQconnectdbParams(keywords.data(), values.data(), /*expand_dbname=*/0), PQfinish};
}

// With what the variables and the service file add. libpq shows that only for an attempt to
// connect, so this one is made to fail before it reads the password file or reaches a server.
Parameters as_resolved(Parameters given) {
  given["sslmode"] = "invalid";
  given["password"] = "unused";
  const std::unique_ptr<PQconninfoOption, void (*)(PQconninfoOption*)> options(
      PQconninfo(connect_with(given).get()), PQconninfoFree);
  Parameters resolved;
  for (const auto* option = options.get(); option != nullptr && option->keyword != nullptr;
       ++option) {
    if (option->val != nullptr && *option->val != '\0') resolved[option->keyword] = option->val;
  }
  return resolved;
}

Handle connect_to_best(Parameters parameters) {
  Parameters resolved = as_resolved(parameters);
  for (const auto& [keyword, value] : kDefaults) {
    if (!resolved.contains(keyword)) parameters[keyword] = value;
  }
  Handle first = connect_with(parameters);
  const char* is_standby = PQparameterStatus(first.get(), "in_hot_standby");
  if (is_standby == nullptr || std::string_view(is_standby) != "on" ||
      resolved["target_session_attrs"] != "any")
    return first;
  Parameters of_primary = parameters;
  of_primary["target_session_attrs"] = "primary";
  const Handle primary = connect_with(of_primary);
  return PQstatus(primary.get()) == CONNECTION_OK ? primary : first;
}

}  // namespace

Handle connect_to(const Parameters& given) {
  const auto handle = in_background([given] { return connect_to_best(given); }, is_interrupted);
  if (!handle) throw interruption();
  return *handle;
}

bool send_cancel(pg_conn* handle) {
  constexpr core::Seconds kLongestWait{3};
  const std::shared_ptr<PGcancel> request(PQgetCancel(handle), PQfreeCancel);
  const auto send = [request] {
    std::array<char, 256> ignored{};
    return request && PQcancel(request.get(), ignored.data(), ignored.size()) == 1;
  };
  return in_background(send, [until = now() + kLongestWait] { return now() > until; }).has_value();
}

}  // namespace senzing_tune::client
