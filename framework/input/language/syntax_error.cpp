#include "input/language/syntax_error.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <string_view>

#include "base/text/text.hpp"

namespace thetahat::language {
namespace {

struct Slip {
  std::string_view sign;
  std::string_view advice;
};

/// Habits from other languages and from word processors. A sign precedes those that it starts with.
constexpr std::array slips = std::to_array<Slip>({
    {"**", "write a power with ^, as in x^2"},
    {"&&", "write 'and'"},
    {"&", "write 'and'"},
    {"||", "write 'or'"},
    {"|", "write 'or', or abs(x) for an absolute value"},
    {"<-", "define a name with =, as in mu = a + b*x"},
    {":=", "define a name with =, as in mu = a + b*x"},
    {"<>", "write != for 'is not equal to'"},
    {"=<", "write <="},
    {"=>", "write >="},
    {"!=", ""},
    {"!", "write 'not', or lgamma(n + 1) for the logarithm of a factorial"},
    {"//", "a comment starts with #"},
    {"%", "for a remainder write a - b*floor(a/b)"},
    {"{", "group with ( ), and write an array in [ ]"},
    {"\"", "put text in single quotes, as in 'low', and a name in backquotes, as in `body mass`"},
    {"‘", "put text in straight single quotes, as in 'low'"},
    {"“", "put text in straight single quotes, as in 'low'"},
    {"−", "write a plain hyphen, -"},
    {"–", "write a plain hyphen, -"},
    {"×", "write *"},
    {"∼", "write a plain tilde, ~"},
    {"≤", "write <="},
    {"≥", "write >="},
    {"\u00a0", "this is a no-break space: write a plain one"},
    {"``", "a name in backquotes cannot be empty"},
    {".", "put a name that starts with a dot in backquotes, as in `.fitted`"},
    {"==", ""},
    {"<=", ""},
    {">=", ""},
});

bool is_word_byte(char byte) {
  return std::isalnum(static_cast<unsigned char>(byte)) != 0 || byte == '_';
}

/// The word, sign or character that `rest` starts with.
std::string_view first_token(std::string_view rest) {
  for (const Slip& slip : slips) {
    if (rest.starts_with(slip.sign)) return slip.sign;
  }
  if (rest.empty()) return rest;
  const auto continues = is_word_byte(rest.front()) ? is_word_byte : text::continues_character;
  return {rest.begin(), std::find_if_not(rest.begin() + 1, rest.end(), continues)};
}

std::string describe(std::string_view token) {
  if (token.empty()) return "nothing more";
  if (token == "\n" || token == "\r" || token == "#") return "the end of the line";
  return fmt::format("'{}'", token);
}

std::string describe(Expected expected, char closer) {
  switch (expected) {
    case Expected::value: return "a value";
    case Expected::target: return "a name";
    case Expected::tilde_or_equals: return "'~' or '='";
    case Expected::tilde: return "'~'";
    case Expected::closing_bracket: return fmt::format("'{}'", closer);
    case Expected::comma_or_closing_bracket: return fmt::format("',' or '{}'", closer);
    case Expected::end_of_statement: return "an operator or the end of the statement";
    case Expected::end_of_target: return "a name alone, or with its shape in [ ]";
    default: return "an operator or the end of the expression";
  }
}

std::string advise_on_value(std::string_view token) {
  if (token == "not") return "put it in brackets, as in a == (not b)";
  return "a value is a number, a name, 'text', a call such as exp(x) or an array such as [1, 2]";
}

std::string advise_after_value(std::string_view token, Expected expected) {
  const bool in_statement = expected == Expected::end_of_statement;
  if (token == "=") return "compare with ==";
  if (token == "~") return "'~' follows the name that starts a statement, as in y ~ normal(mu, s)";
  if (token == ",") {
    return in_statement ? "end a statement with ';' or a new line"
                        : "write an array in square brackets, as in [1, 2]";
  }
  if (token == ")" || token == "]") return "check that the brackets pair up";
  if (token == "(" || (!token.empty() && is_word_byte(token.front()))) {
    return "write * to multiply, and put a name that has spaces in backquotes, as in `body mass`";
  }
  return "";
}

std::string advise(std::string_view token, Expected expected) {
  const auto* slip = std::ranges::find(slips, token, &Slip::sign);
  if (slip != slips.end() && !slip->advice.empty()) return std::string(slip->advice);
  constexpr std::string_view forms = "a statement is like y ~ normal(mu, s) or mu = a + b*x";
  switch (expected) {
    case Expected::value: return advise_on_value(token);
    case Expected::target:
      if (token.size() == 1 && token.find_first_of("+-*/^~") == 0) {
        return "to carry a statement on, end the line before with the operator";
      }
      return "put a name in backquotes if it is not a plain word, as in `2nd dose`";
    case Expected::tilde_or_equals:
      if (token == "(") return "name it first, as in z = log(y); z ~ normal(mu, s)";
      return std::string(forms);
    case Expected::tilde: return "several names are drawn together, but defined one at a time";
    case Expected::end_of_target: return "list each parameter on its own, as in [\"m\", \"s[3]\"]";
    default: return advise_after_value(token, expected);
  }
}

InputError unclosed_quote(const errors::Snippet& code, std::size_t offset) {
  const char quote = code.text[offset];
  return {
      code.locate(offset, 1), "this quote is never closed",
      fmt::format("end the {} with {} on the same line", quote == '`' ? "name" : "text", quote)};
}

InputError malformed_number(const errors::Snippet& code, std::size_t offset) {
  const std::string_view rest = std::string_view(code.text).substr(offset);
  const auto* end = std::ranges::find_if_not(
      rest, [](char byte) { return is_word_byte(byte) || byte == '.' || (byte & 0x80) != 0; });
  const std::string_view word(rest.begin(), end);
  return {code.locate(offset, word.size()), fmt::format("'{}' is not a number", word),
          "write * to multiply, as in 2*x, and put a name that starts with a digit in backquotes"};
}

/// Whether the code or one of its statements seems to end at `offset`.
bool at_a_break(std::string_view text, std::size_t offset) {
  if (offset == text.size() || text[offset] == ';' || text[offset] == '~') return true;
  const std::size_t previous = text.substr(0, offset).find_last_not_of(" \t");
  return previous != std::string_view::npos && text[previous] == '\n';
}

bool is_unclosed(std::string_view text, std::size_t bracket, char closer, std::size_t offset) {
  const std::string_view rest = text.substr(bracket);
  return at_a_break(text, offset) &&
         std::ranges::count(rest, rest.front()) > std::ranges::count(rest, closer);
}

}  // namespace

InputError syntax_error(const errors::Snippet& code, std::size_t offset, Expected expected,
                        std::optional<std::size_t> open_bracket) {
  if (expected == Expected::closing_quote) return unclosed_quote(code, offset);
  if (expected == Expected::end_of_number) return malformed_number(code, offset);

  const std::string_view text = code.text;
  const std::string_view token = first_token(text.substr(offset));
  if (expected == Expected::end_of_comparison) {
    return {code.locate(offset, token.size()), "comparisons cannot be chained",
            "join them with 'and', as in a < b and b < c"};
  }
  const char closer = open_bracket && text[*open_bracket] == '[' ? ']' : ')';
  if (open_bracket && is_unclosed(text, *open_bracket, closer, offset)) {
    return {code.locate(*open_bracket, 1),
            fmt::format("this '{}' is never closed", text[*open_bracket]),
            fmt::format("add the '{}' that ends it", closer)};
  }
  // Code that stops short is marked where it stops, not on the blank lines after it.
  const std::size_t place = token.empty() ? text.find_last_not_of(" \t\r\n") + 1 : offset;
  return {code.locate(place, token.size()),
          fmt::format("expected {}, but found {}", describe(expected, closer), describe(token)),
          advise(token, expected)};
}

}  // namespace thetahat::language
