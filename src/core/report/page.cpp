#include "core/report/page.h"

#include <algorithm>

#include "core/report/format.h"
#include "core/report/head.h"
#include "core/report/plots.h"
#include "core/text.h"

namespace senzing_tune::core::report {
namespace {

struct Verdict {
  std::string headline;
  std::string style;
};

std::int64_t count_findings(const Facts& facts, std::string_view severity) {
  return std::count_if(facts.findings.begin(), facts.findings.end(),
                       [severity](const Finding& finding) { return finding.severity == severity; });
}

Verdict verdict_on(const Facts& facts) {
  if (facts.ages.greater() >= kStopAge) return {"Writes have stopped", "critical"};
  const MemberSpace members = facts.members.value_or(MemberSpace{});
  if (members.is_used_up()) return {"Row locks are failing", "critical"};
  const Level level = std::max(level_of(facts.ages.greater()), members.level());
  if (level == Level::kPanic || count_findings(facts, "critical") > 0)
    return {"Act now", "critical"};
  if (level == Level::kAlert || count_findings(facts, "warning") > 0 || !facts.guard)
    return {"Needs attention", "warning"};
  return {"Healthy", "ok"};
}

std::string tally(const Facts& facts) {
  std::vector<std::string> parts;
  for (const auto& [severity, noun] :
       {std::pair("critical", "critical finding"), std::pair("warning", "warning"),
        std::pair("info", "note")}) {
    if (const auto count = count_findings(facts, severity)) parts.push_back(counted(count, noun));
  }
  return parts.empty() ? "No findings." : join(parts, ", ") + ".";
}

Html key_figure(const std::string& label, const std::string& value, const std::string& detail,
                const std::string& style = "plain") {
  return element("div", {{"class", style}}, element("dt", {}, label),
                 element("dd", {}, value, element("small", {}, detail)));
}

Html guard_figure(const Facts& facts) {
  if (!facts.guard) return key_figure("Guard", "not loaded", "nothing is guarded", "warning");
  if (facts.guard->mode == "off") return key_figure("Guard", "off", "freezes nothing", "warning");
  if (facts.is_standby) return key_figure("Guard", "standing by", "starts on promotion");
  if (!facts.guard->is_running) return key_figure("Guard", "not running", "", "warning");
  if (facts.guard->mode == "observe") return key_figure("Guard", "observing", "freezes nothing");
  return key_figure("Guard", "on", "in every database");
}

std::string style_of(Level level) {
  if (level == Level::kOk) return "plain";
  return level == Level::kAlert ? "warning" : "critical";
}

// Whichever is nearer to its end: an age or the member space.
Html nearest_limit_figure(const Facts& facts) {
  const std::int64_t age = facts.ages.greater();
  if (facts.members && facts.members->as_age() > age) {
    return key_figure("Multixact member space", fixed(facts.members->percent(), 1) + "%",
                      concat(grouped(facts.members->used), " members"),
                      style_of(facts.members->level()));
  }
  return key_figure("Toward wraparound", fixed(percent_of_wraparound(age), 1) + "%",
                    concat(age == facts.ages.xid ? "XID age " : "multixact age ", grouped(age)),
                    style_of(level_of(age)));
}

Html key_figures(const Facts& facts) {
  Html figures = nearest_limit_figure(facts);
  const Guard guard = facts.guard.value_or(Guard{});
  const std::string time_left = !guard.time_to_stop ? kUnknown
                                : *guard.time_to_stop > std::chrono::years(1)
                                    ? "over a year"
                                    : describe(*guard.time_to_stop);
  figures += key_figure("Until writes stop", time_left, "if nothing is frozen");
  figures +=
      key_figure("Burn rate", guard.xids_per_second ? grouped(*guard.xids_per_second) : kUnknown,
                 "XIDs a second");
  figures += key_figure(
      "Autovacuum",
      guard.workers_busy ? concat(*guard.workers_busy, " of ", guard.workers_max) : kUnknown,
      "workers busy");
  return element("dl", {}, figures, guard_figure(facts));
}

Html what_is_missing(const Facts& facts) {
  Html notes;
  if (!facts.guard) {
    notes += element("p", {},
                     "No guard is running, so this page lacks the burn "
                     "rate, the forecast, the history, the waits and the guard's log.");
  }
  if (facts.is_standby) {
    notes += element("p", {},
                     "This is a standby. Vacuums, the guard's work and the tables' row statistics "
                     "show only on the primary.");
  }
  return notes;
}

// Only what can be pasted looks like SQL.
Html action_of(const Wording& action) {
  const auto& [words, sql] = action;
  Html html = words.empty() ? Html() : element("p", {{"class", "step"}}, words);
  return sql.empty() ? html : html += element("p", {{"class", "action"}}, sql);
}

Html forecast_section(const Facts& facts) {
  const forecast::Forecast& found = facts.forecast;
  if (!found.bytes_at_finish)
    return element("p", {}, element("b", {}, "No forecast. "), found.advice);
  const auto target = static_cast<double>(found.target.value_or(1));
  const auto loaded = static_cast<double>(found.records_loaded.value_or(0));
  const std::int64_t peak = found.peak_xid_age.value_or(0);
  const bool lasts = found.disk_lasts.value_or(true);
  Html html = element(
      "dl", {},
      key_figure("Loaded", fixed(100 * loaded / target, 1) + "%",
                 concat(grouped(loaded), " of ", grouped(target), " records")),
      found.finish_at ? key_figure("Ends in", describe(*found.finish_at - facts.now),
                                   date_and_time(*found.finish_at).substr(0, 16) + " UTC")
                      : key_figure("Ends in", "unknown", "the load has stopped"),
      key_figure("Final size", describe_bytes(found.bytes_at_finish.value_or(0)),
                 !found.disk_lasts ? "the free space is unknown"
                 : lasts           ? "the disk lasts"
                                   : "the disk does not last",
                 lasts ? "plain" : "critical"),
      key_figure("Peak age", abbreviated(static_cast<double>(peak)),
                 peak >= kStopAge ? "writes would stop"
                                  : fixed(percent_of_wraparound(peak), 0) + "% toward wraparound",
                 style_of(level_of(peak))));
  return html += element("p", {}, found.advice);
}

Html findings(const Facts& facts) {
  if (facts.findings.empty()) return {};
  Html html = element("h2", {}, "Findings");
  for (const Finding& finding : facts.findings) {
    html += element("article", {{"class", finding.severity}},
                    element("p", {}, element("b", {}, finding.severity), " ",
                            element("span", {{"class", "quiet"}}, finding.check_name), " ",
                            element("code", {}, finding.object)),
                    element("p", {}, finding.finding), action_of(finding.action));
  }
  return html;
}

std::string style_of(Format format) {
  if (format == Format::kText || format == Format::kSql) return "text";
  if (format == Format::kName) return "name";
  return format == Format::kTime ? "time" : "number";
}

Html table_section(const Table& table) {
  if (table.rows.empty() && table.if_empty.empty()) return {};
  Html html = element("h2", {}, table.title);
  if (table.rows.empty()) return html += element("p", {{"class", "quiet"}}, table.if_empty);

  Html headings;
  for (const auto& [heading, format] : table.columns) {
    headings +=
        element("th", {{"class", format == Format::kName ? "text" : style_of(format)}}, heading);
  }
  Html rows = element("tr", {}, headings);
  for (const auto& row : table.rows) {
    Html cells;
    for (std::size_t column = 0; column < row.size(); ++column) {
      const Format format = table.columns.at(column).format;
      cells += element("td", {{"class", style_of(format)}},
                       !row[column]             ? Html(kUnknown)
                       : format == Format::kSql ? action_of({.sql = *row[column]})
                                                : Html(formatted(*row[column], format)));
    }
    rows += element("tr", {}, cells);
  }
  html += element("div", {{"class", "scroll"}}, element("table", {}, rows));
  if (table.has_more_rows) {
    html += element("p", {{"class", "quiet"}},
                    concat("Shortened to ", counted(std::ssize(table.rows), "row"), "."));
  }
  return html;
}

}  // namespace

std::string page(const Facts& facts) {
  const Verdict verdict = verdict_on(facts);
  const std::string place =
      concat(facts.database, " on ", facts.host, ", port ", facts.port,
             facts.cluster_name.empty() ? "" : ", cluster ", facts.cluster_name);
  Html body =
      element("header", {{"class", verdict.style}}, element("h1", {}, verdict.headline),
              element("p", {}, tally(facts), " ",
                      element("span", {{"class", "quiet"}},
                              concat("Database ", place, ", PostgreSQL ", facts.server_version,
                                     ", ", date_and_time(facts.now), " UTC."))),
              what_is_missing(facts), forecast_section(facts), key_figures(facts));
  body += findings(facts);
  body += element("h2", {}, "History");
  body += plots(facts);
  for (const Table& table : facts.tables) body += table_section(table);
  body += element("p", {{"class", "quiet"}}, Html::markup("<br>"),
                  concat("Made by senzing_tune. Times are in UTC. ", kUnknown,
                         " marks what is absent or cannot be measured."));

  return document(concat(verdict.headline, ": ", place), body.str());
}

std::string document(const std::string& title, const std::string& body) {
  return concat(Html::markup(kHead).str(), element("title", {}, title).str(), "<body>", body,
                "</body></html>");
}

}  // namespace senzing_tune::core::report
