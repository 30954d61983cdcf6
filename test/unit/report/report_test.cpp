#include <gmock/gmock.h>

#include <type_traits>

#include "core/report/format.h"
#include "core/report/html.h"
#include "core/report/page.h"

namespace senzing_tune::core::report {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

const Timestamp kNow{1'740'837'909s};

Facts healthy() {
  return {.now = kNow,
          .database = "senzing",
          .ages = {1000, 0},
          .guard = Guard{.is_running = true, .mode = "on", .workers_busy = 0, .workers_max = 3}};
}

std::string headline(const Facts& facts) {
  const std::string html = page(facts);
  const std::size_t start = html.find("<h1>") + 4;
  return html.substr(start, html.find("</h1>") - start);
}

// The commands of the first path of that class.
std::string path(const std::string& html, const std::string& style) {
  const std::string opening = "<path class=\"" + style + "\" d=\"";
  const std::size_t found = html.find(opening);
  if (found == std::string::npos) return "absent";
  const std::size_t start = found + opening.size();
  return html.substr(start, html.find('"', start) - start);
}

static_assert(!std::is_constructible_v<Literal, std::string>);

TEST(ReportHtml, EscapesTextAndAttributes) {
  EXPECT_EQ(element("p", {{"class", "a\"b"}}, "<&>'", element("b", {}, "x")).str(),
            "<p class=\"a&#34;b\">&#60;&#38;&#62;&#39;<b>x</b></p>");
}

TEST(ReportHtml, IsAsciiWhateverTheBytes) {
  EXPECT_EQ(Html("é日😀").str(), "&#233;&#26085;&#128512;");
  EXPECT_EQ(Html("\x1b\xe9<").str(), "\\x1b\\xe9&#60;");
  EXPECT_EQ(Html("\xc0\xbc").str(), "\\xc0\\xbc");           // an overlong <
  EXPECT_EQ(Html("\xed\xa0\x80").str(), "\\xed\\xa0\\x80");  // a surrogate
  EXPECT_EQ(Html("\xe6\x97").str(), "\\xe6\\x97");           // cut short
}

TEST(ReportFormat, Values) {
  EXPECT_EQ(formatted("1590000000", Format::kCount), "1,590,000,000");
  EXPECT_EQ(formatted("-100", Format::kCount), "-100");
  EXPECT_EQ(formatted("1740837909.9", Format::kTime), "2025-03-01 14:05:09");
  EXPECT_EQ(formatted("1024", Format::kName), "1024");
  EXPECT_EQ(formatted("Infinity", Format::kTime), "Infinity");
  EXPECT_EQ(abbreviated(0), "0");
  EXPECT_EQ(abbreviated(5e8), "500M");
  EXPECT_EQ(abbreviated(1.5e9), "1.5B");
}

TEST(ReportPage, VerdictIsTheWorstOfFindingsAndAge) {
  Facts facts = healthy();
  facts.findings = {{"info", "", "", "", {}}};
  EXPECT_EQ(headline(facts), "Healthy");
  facts.findings[0].severity = "warning";
  EXPECT_EQ(headline(facts), "Needs attention");
  facts.findings[0].severity = "critical";
  EXPECT_EQ(headline(facts), "Act now");
  facts.findings.clear();
  facts.ages.mxid = kPanicAge + 1;
  EXPECT_EQ(headline(facts), "Act now");
  facts.ages.xid = kStopAge;
  EXPECT_EQ(headline(facts), "Writes have stopped");
}

TEST(ReportPage, EscapesEveryFact) {
  const std::string text = "<i>";
  Facts facts = healthy();
  facts.cluster_name = facts.database = facts.server_version = facts.guard->mode = text;
  facts.findings = {{text, text, text, text, {text, text}}};
  facts.tables = {{text, "", {{text, Format::kCount}}, {{text}}}, {text, text}};
  EXPECT_THAT(page(facts), AllOf(HasSubstr("&#60;i&#62;"), Not(HasSubstr(text))));
}

TEST(ReportPage, SaysWhatIsMissing) {
  Facts facts = healthy();
  facts.tables = {{"Table", "", {{"share", Format::kPercent}}, {{std::nullopt}}, true}};
  EXPECT_THAT(page(facts), AllOf(HasSubstr("no history to plot yet"), HasSubstr("rate unknown"),
                                 HasSubstr(">&#8211;</td>"), HasSubstr("Shortened to 1 row")));
  facts.guard.reset();
  EXPECT_EQ(headline(facts), "Needs attention");
  EXPECT_THAT(page(facts), HasSubstr("No guard is running"));
}

TEST(ReportPlots, ForecastEndsAtTheStopLimitOrAfterAWeek) {
  Facts facts = healthy();
  facts.ages.xid = kStopAge - 360'000'000;
  facts.guard->xids_per_second = 20'000;
  EXPECT_THAT(page(facts), HasSubstr(">stop in 5.0 h<"));
  EXPECT_EQ(path(page(facts), "line forecast blue"), "M800.0 49.8L1035.0 14.3");
  facts.guard->xids_per_second = 1;
  EXPECT_THAT(page(facts), HasSubstr(">in 7.0 days<"));
  facts.guard->xids_per_second = 0;
  EXPECT_EQ(path(page(facts), "line forecast blue"), "absent");
}

TEST(ReportPlots, SamplesCountByTheirSpan) {
  Facts facts = healthy();
  // The last of 94 slices holds 1 s at 4 backends and 3 s at none: 1 on average, the axis's top.
  facts.history = {{.at = kNow - 4s, .span = 372s},
                   {.at = kNow - 3s, .span = 1s, .backends = {0, 0, 4}},
                   {.at = kNow, .span = 3s, .backends = {0, 0, 0}}};
  facts.actions = {{kNow - 1h, "skipped"}, {kNow - 375s, "would_freeze"}};
  const std::string html = page(facts);
  EXPECT_THAT(html, HasSubstr("\"area red\" d=\"M792.0 146.0H800.0V14.0H792.0z\""));
  EXPECT_EQ(path(html, "area grey"), "M48.0 106.0H56.0V14.0H48.0z");
  EXPECT_EQ(path(html, "area orange"), "");
}

TEST(ReportPlots, SurviveAClockThatWasSetBack) {
  Facts facts = healthy();
  facts.history = {{.at = kNow + 1h, .span = 0s, .workers_busy = 1}, {.at = kNow, .span = 0s}};
  EXPECT_THAT(page(facts), AllOf(HasSubstr("Waits"), Not(HasSubstr("nan"))));
}

}  // namespace
}  // namespace senzing_tune::core::report
