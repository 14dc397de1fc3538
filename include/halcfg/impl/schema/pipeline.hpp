// Parses a pass pipeline in MLIR's syntax: `builtin.module(a, util.func(b{size=4 fast}))`.
#pragma once

#include "halcfg/impl/support/limits.hpp"
#include "halcfg/impl/support/text.hpp"

namespace halcfg {

/// The key of `options` that holds a pipeline.
inline constexpr std::string_view pipeline_option = "preprocessing-pass-pipeline";

/// Returns views of the names and values in `pipeline`. Unlike `detail::pipeline`, this function
/// accepts any text.
inline std::vector<std::string_view> split_pipeline_words(std::string_view pipeline) {
  std::vector<std::string_view> words;
  while (!pipeline.empty()) {
    const std::size_t end = std::min(pipeline.find_first_of("(){},= \t\r\n"), pipeline.size());
    if (end > 0)
      words.push_back(pipeline.substr(0, end));
    pipeline.remove_prefix(std::min(end + 1, pipeline.size()));
  }
  return words;
}

} // namespace halcfg

namespace halcfg::detail {

/// A parsed pipeline. The options of a pass must be words or numbers, which excludes nested
/// pipelines and paths.
class HALCFG_COLD_CLASS pipeline {
public:
  struct pass {
    std::string name;
    strings options = {};
  };

  std::vector<pass> passes;
  /// The pipeline without redundant whitespace.
  std::string text;
  /// The syntax error; empty if the pipeline is valid.
  std::string error;

  explicit pipeline(std::string_view source) : remaining_(trim(source)) {
    if (parse_word(".-") != "builtin.module" || !consume('(')) {
      error = "IREE runs only a pipeline that is written as builtin.module(...)";
    } else if (!parse_elements(1) || !remaining_.empty()) {
      constexpr std::size_t max_excerpt_length = 30;
      error = remaining_.empty() ? "unexpected end of the pipeline"
                                 : "unexpected text in the pipeline: " +
                                       quote(remaining_.substr(0, max_excerpt_length));
    }
  }

private:
  bool consume(char punctuation) {
    if (!remaining_.starts_with(punctuation))
      return false;
    text += punctuation;
    remaining_ = trim(remaining_.substr(1));
    return true;
  }

  std::string parse_word(std::string_view extra_characters) {
    std::string word;
    for (; !remaining_.empty() && is_word(remaining_.substr(0, 1), extra_characters);
         remaining_.remove_prefix(1))
      word += remaining_[0];
    remaining_ = trim(remaining_);
    text += word;
    return word;
  }

  /// Parses the elements after an opening parenthesis, and the closing parenthesis.
  bool parse_elements(std::size_t depth) {
    do {
      const std::string name = parse_word(".-");
      const bool is_operation = name == "any" || matches("*.*", name);
      if (name.empty() || depth > limits::max_nesting_depth ||
          !(is_operation ? consume('(') && parse_elements(depth + 1) : parse_pass(name)))
        return false;
    } while (consume(','));
    return consume(')');
  }

  bool parse_pass(const std::string &name) {
    strings &options = passes.emplace_back(pass{name}).options;
    if (!consume('{'))
      return true;
    while (!consume('}')) {
      text += options.empty() ? "" : " ";
      if (options.emplace_back(parse_word("-")).empty() ||
          (consume('=') && parse_word(".,-").empty()))
        return false;
    }
    return true;
  }

  std::string_view remaining_;
};

} // namespace halcfg::detail
