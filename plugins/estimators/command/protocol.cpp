#include "protocol.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <limits>
#include <nlohmann/json.hpp>
#include <set>

namespace thetahat::command {
namespace {

using nlohmann::json;

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double none = std::numeric_limits<double>::quiet_NaN();
constexpr double p_value_rounding = 1e-9;

std::string quoted(const char* text) {
  return json(text).dump(-1, ' ', false, json::error_handler_t::replace);
}

/// JSON has no infinity, but its readers take a number too large for a double as one. They take
/// 1e+05 for another type than 99999, and -0 for 0.
void append_number(std::string& line, double value) {
  if (!std::isfinite(value)) {
    line += std::isnan(value) ? "null" : value > 0 ? "1e999" : "-1e999";
    return;
  }
  std::array<char, 32> digits;
  const bool is_whole = value == std::floor(value) && std::abs(value) < 0x1p53;
  const auto format = is_whole ? std::chars_format::fixed : std::chars_format::general;
  line.append(digits.data(), std::to_chars(digits.begin(), digits.end(), value, format).ptr);
  if (value == 0 && std::signbit(value)) line += ".0";
}

/// Swaps a list's last comma, if it has one, for its closing bracket.
void close(std::string& line, char bracket) {
  if (line.back() == ',') line.pop_back();
  line += bracket;
  line += ',';
}

void append_cells(std::string& line, const th_column& column, std::size_t rows) {
  std::vector<std::string> levels;
  for (const char* level : std::span(column.levels, column.level_count))
    levels.push_back(quoted(level));
  for (std::size_t row = 0; row < rows; ++row) {
    if (levels.empty() || std::isnan(column.values[row])) {
      append_number(line, column.values[row]);
    } else {
      line += levels.at(static_cast<std::size_t>(column.values[row]));
    }
    line += ',';
  }
}

void append_value(std::string& line, const th_value& value) {
  line += quoted(value.name) + (value.is_array != 0 ? ":[" : ":");
  for (const th_column* element : std::span(value.elements, value.element_count))
    append_cells(line, *element, 1);
  if (value.is_array != 0) close(line, ']');
}

double number_in(const json& entry, const char* key, const std::string& estimand) {
  if (!entry.contains(key) || entry[key].is_null()) return none;
  const json& value = entry[key];
  if (value.is_number()) return value.get<double>();
  if (value == "inf" || value == "-inf") return value == "inf" ? infinity : -infinity;
  throw std::runtime_error("the program's " + std::string(key) + " of " + estimand +
                           " is not one number");
}

/// A JSON reader would quietly take the last of two values under one key.
json parse_answer(const std::string& line, std::string& repeated_key) {
  std::vector<std::set<std::string>> keys;  // of each object that is open
  const auto watch = [&](int /*depth*/, json::parse_event_t event, const json& parsed) {
    if (event == json::parse_event_t::object_start) keys.emplace_back();
    if (event == json::parse_event_t::object_end) keys.pop_back();
    if (event == json::parse_event_t::key &&
        !keys.back().insert(parsed.get<std::string>()).second) {
      repeated_key = parsed.get<std::string>();
    }
    return true;
  };
  return json::parse(line, watch, false);
}

}  // namespace

std::string write_request(const sdk::Model& model, const sdk::Data& data,
                          const std::vector<std::string>& estimands, const sdk::FitResult& result) {
  std::string line = R"({"columns":{)";
  for (const th_column* column : data.columns()) {
    line += quoted(column->name) + ":[";
    append_cells(line, *column, model.rows());
    close(line, ']');
  }
  close(line, '}');
  line += R"("levels":{)";
  for (const th_column* column : data.columns()) {
    if (column->level_count == 0) continue;
    line += quoted(column->name) + ":[";
    for (const char* level : std::span(column->levels, column->level_count))
      line += quoted(level) + ',';
    close(line, ']');
  }
  close(line, '}');
  line += R"("ordered":[)";
  for (const th_column* column : data.columns()) {
    if (column->size > offsetof(th_column, has_ordered_levels) && column->has_ordered_levels != 0)
      line += quoted(column->name) + ',';
  }
  close(line, ']');
  line += R"("values":{)";
  for (const th_value* value : data.values()) append_value(line, *value);
  close(line, '}');
  line += R"("null":{)";
  for (std::size_t i = 0; i < estimands.size(); ++i) {
    line += quoted(estimands[i].c_str()) + ':';
    append_number(line, result.null_value(i));
    line += ',';
  }
  close(line, '}');
  line += R"("level":)";
  append_number(line, data.level());
  // R's seeds have 31 bits.
  return line + R"(,"seed":)" + std::to_string(data.seed() >> 33) + "}\n";
}

void read_answer(const std::string& line, const std::vector<std::string>& estimands,
                 sdk::FitResult result, std::vector<std::string>& loaded) {
  std::string repeated_key;
  const json answer = parse_answer(line, repeated_key);
  if (answer.contains("loaded")) {
    for (const json& file : answer["loaded"]) loaded.push_back(file.get<std::string>());
  }
  if (!repeated_key.empty())
    throw std::runtime_error("the program gave " + repeated_key + " twice");
  if (answer.contains("error")) {
    const json& why = answer["error"];
    throw std::runtime_error(why.is_string() ? why.get<std::string>() : why.dump());
  }
  if (!answer.contains("estimates")) {
    throw NoAnswer(
        R"(the program must write one line of JSON with "estimates" or "error", and all else to standard error; it wrote: )" +
        line.substr(0, line.find('\n')).substr(0, 60));
  }
  for (std::size_t i = 0; i < estimands.size(); ++i) {
    const std::string& name = estimands[i];
    if (!answer["estimates"].contains(name) || !answer["estimates"][name].contains("estimate")) {
      throw std::runtime_error("the program gave no estimate of " + name);
    }
    const json& entry = answer["estimates"][name];
    const double se = number_in(entry, "se", name);
    if (se < 0) throw std::runtime_error("the program's se of " + name + " is negative");
    result.set_value(i, number_in(entry, "estimate", name), se);
    result.set_interval(i, number_in(entry, "lower", name), number_in(entry, "upper", name));
    const double df = number_in(entry, "df", name), p_value = number_in(entry, "p_value", name);
    if (df <= 0) throw std::runtime_error("the program's df of " + name + " is not above 0");
    if (p_value < 0 || p_value > 1 + p_value_rounding)
      throw std::runtime_error("the program's p_value of " + name + " is not from 0 to 1");
    result.set_degrees_of_freedom(i, df);
    result.set_p_value(i, p_value);
  }
}

}  // namespace thetahat::command
