#include "core/monitor/saved_history.h"

#include <charconv>
#include <cmath>

#include "core/cell.h"
#include "core/error.h"
#include "core/text.h"

namespace senzing_tune::core::monitor {

namespace {

constexpr int kFormat = 2;
constexpr std::array<std::string_view, 5> kLevelWords{"sample", "minute", "quarter", "open_minute",
                                                      "open_quarter"};
// Sums of numbers up to this do not overflow.
constexpr double kLargestNumber = 4e18;

std::string heading_of(int format) { return concat("senzing_tune history, format ", format, "\n"); }

Error damaged(const std::string& detail) {
  return {sqlstate::kDataCorrupted, {concat("file \"", kHistoryFile, "\" cannot be read"), detail}};
}

// Each kind's fields, in the file's order, for the writer and the reader alike.
template <typename Codec, typename Point>
void point_fields(Codec& field, Point& point) {
  field(point.ended_at, point.span, point.ages.xid, point.ages.mxid, point.autovacuum_workers_max,
        point.size_bytes, point.is_after_restart, point.samples, point.xids, point.wal_bytes,
        point.relations_frozen, point.autovacuum_workers, point.records, point.vacuums,
        point.vacuums_assisted, point.first);
  for (auto& backends : point.backends) field(backends);
  if (field.format >= 2)
    field(point.costs.records, point.costs.misses, point.costs.timed_records, point.costs.read_ms);
}

template <typename Codec, typename Entry>
void log_fields(Codec& field, Entry& entry) {
  field(entry.logged_at, entry.database, entry.encoding, entry.relation, entry.lane, entry.outcome,
        entry.age_before, entry.age_after, entry.duration, entry.detail);
  if (field.format >= 2) field(entry.trouble, entry.xid);
}

template <typename Codec, typename Store>
void store_fields(Codec& field, Store& store) {
  field(store.database, store.schema, store.counted, store.records, store.bytes);
}

template <typename Codec, typename OwedCleanup>
void owed_fields(Codec& field, OwedCleanup& owed) {
  field(owed.database, owed.relation);
}

class Writer {
 public:
  template <typename... Values>
  void operator()(const Values&... values) {
    ((text += ' ', put(values)), ...);
  }

  int format = kFormat;
  std::string text = heading_of(kFormat);

 private:
  template <typename Number>
  void put(Number number) {
    if constexpr (std::is_enum_v<Number>) {
      text += std::to_string(static_cast<int>(number));
    } else {
      text += to_cell(number).value_or("0");
    }
  }
  void put(Seconds span) { put(span.count()); }
  void put(Timestamp time) {
    put(std::chrono::floor<std::chrono::microseconds>(time.time_since_epoch()).count());
  }
  template <std::size_t kCapacity>
  void put(const FixedText<kCapacity>& value) {
    text += concat(value.str().size(), ":", value.str());
  }
  template <typename Value>
  void put(const std::optional<Value>& value) {
    value ? put(*value) : text.push_back('-');
  }
};

class LineReader {
 public:
  LineReader(int its_format, std::string_view lines) : format(its_format), rest_(lines) {}

  [[nodiscard]] bool is_done() const { return rest_.empty(); }

  std::string_view word() { return take(std::min(rest_.find_first_of(" \n"), rest_.size())); }

  void expect(char letter) { require(take(1).front() == letter); }

  template <typename... Values>
  void operator()(Values&... values) {
    ((expect(' '), get(values)), ...);
  }

  static void require(bool is_sound) {
    if (!is_sound) throw damaged("A line is malformed.");
  }

  int format;

 private:
  std::string_view take(std::size_t length) {
    require(length <= rest_.size());
    const std::string_view taken = rest_.substr(0, length);
    rest_.remove_prefix(length);
    return taken;
  }

  template <typename Number>
  Number number(double most = kLargestNumber) {
    Number value{};
    const auto parsed = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    require(parsed.ec == std::errc{} && std::abs(static_cast<double>(value)) <= most);
    take(parsed.ptr - rest_.data());
    return value;
  }

  template <typename Number>
  void get(Number& value) {
    value = number<Number>();
  }
  void get(bool& flag) { flag = number<unsigned>(1) == 1; }
  void get(guard::Lane& lane) { lane = guard::Lane(number<unsigned>(guard::kLanes - 1)); }
  void get(guard::Outcome& outcome) {
    outcome = guard::Outcome(number<unsigned>(guard::kOutcomes - 1));
  }
  void get(guard::Trouble& trouble) {
    trouble = guard::Trouble(number<unsigned>(guard::kTroubles - 1));
  }
  void get(Seconds& span) { span = Seconds(number<double>(1e9)); }
  void get(Timestamp& time) {
    time = Timestamp(std::chrono::microseconds(number<std::int64_t>(4.6e15)));
  }
  template <std::size_t kCapacity>
  void get(FixedText<kCapacity>& value) {
    const auto length = number<std::size_t>(kCapacity);
    expect(':');
    value = FixedText<kCapacity>(take(length));
  }
  template <typename Value>
  void get(std::optional<Value>& value) {
    if (rest_.starts_with("- ") || rest_.starts_with("-\n")) {
      take(1);
    } else {
      get(value.emplace());
    }
  }

  std::string_view rest_;
};

}  // namespace

std::string closing_line(std::string_view lines) { return concat("end ", checksum(lines), "\n"); }

std::string SavedHistory::text() const {
  Writer writer;
  const auto write = [&writer](std::string_view word, const auto& items, const auto& fields) {
    for (const auto& item : items) {
      writer.text += word;
      fields(writer, item);
      writer.text += '\n';
    }
  };
  for (std::size_t level = 0; level < history.size(); ++level)
    write(kLevelWords.at(level), history.at(level), point_fields<Writer, const HistoryPoint>);
  write("log", log, log_fields<Writer, const guard::LogEntry>);
  write("store", stores, store_fields<Writer, const StoreCount>);
  write("debt", owed_cleanups, owed_fields<Writer, const guard::OwedCleanup>);
  return writer.text + closing_line(writer.text);
}

SavedHistory SavedHistory::parse(std::string_view text) {
  int format = kFormat;
  while (format > 0 && !text.starts_with(heading_of(format))) --format;
  if (format == 0) throw damaged("It is damaged, or from a later release.");
  const std::string_view lines = text.substr(0, text.rfind("\nend ") + 1);
  if (lines.empty() || text.substr(lines.size()) != closing_line(lines))
    throw damaged("Its checksum is wrong or missing.");
  SavedHistory saved;
  for (LineReader reader(format, lines.substr(heading_of(format).size())); !reader.is_done();
       reader.expect('\n')) {
    const std::string_view word = reader.word();
    if (word == "log") {
      log_fields(reader,
                 saved.log.emplace_back(guard::LogEntry{.trouble = guard::Trouble::kUnrecorded}));
    } else if (word == "debt") {
      owed_fields(reader, saved.owed_cleanups.emplace_back());
    } else if (word == "store") {
      store_fields(reader, saved.stores.emplace_back());
    } else {
      const auto level = std::ranges::find(kLevelWords, word) - kLevelWords.begin();
      LineReader::require(level < std::ssize(kLevelWords));
      point_fields(reader, saved.history.at(level).emplace_back());
      LineReader::require(saved.history.at(level).back().samples > 0);
    }
  }
  return saved;
}

}  // namespace senzing_tune::core::monitor
