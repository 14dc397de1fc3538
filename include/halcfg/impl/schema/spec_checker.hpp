// Checks the text of a spec against spec_allow_list.hpp, without parsing MLIR.
//
// MLIR reads the name of an operation from a bare identifier, to which it may add a default
// dialect, or from a string. So every identifier and string must be listed, unless it is in a
// position that can only hold data. Text that MLIR could split into tokens differently is rejected.
#pragma once

#include "halcfg/impl/schema/spec_allow_list.hpp"
#include "halcfg/impl/support/mlir_text.hpp"

namespace halcfg::detail {

class HALCFG_COLD_CLASS spec_checker {
public:
  /// Returns the line and the reason of the first violation in `spec`; empty if there is none.
  static std::string find_violation(std::string_view spec) {
    spec_checker checker(spec);
    for (; checker.index_ < checker.tokens_.size(); ++checker.index_)
      if (const std::string reason = checker.check_token(); !reason.empty()) {
        const auto offset = checker.get_token(0).data() - spec.data();
        const auto line = 1 + std::count(spec.begin(), spec.begin() + offset, '\n');
        return concat({"line ", std::to_string(line), ": ", reason});
      }
    return {};
  }

private:
  explicit spec_checker(std::string_view spec) {
    for (spec = trim(spec); !spec.empty(); spec = trim(spec)) {
      const std::string_view token = spec.substr(0, get_token_length(spec));
      spec.remove_prefix(token.size());
      if (!token.starts_with("//"))
        tokens_.push_back(token);
      else if (token.find_first_of("<>\"") != std::string_view::npos)
        precedes_ambiguous_comment_.push_back(tokens_.size() - 1);
    }
  }

  static bool starts_identifier(std::string_view text) {
    return !text.empty() && is_word(text[0]) && !is_digit(text[0]);
  }

  /// Returns the token at `offset` from the current one; empty if there is none.
  std::string_view get_token(int offset) const {
    const std::size_t index = index_ + static_cast<std::size_t>(offset);
    return index < tokens_.size() ? tokens_[index] : std::string_view();
  }

  bool is_in_data() const { return data_depth_ > 0; }

  static std::string reject_unless(bool is_allowed, std::string_view name) {
    return is_allowed ? "" : quote(name.substr(0, 80)) + " is not allowed in a profile's spec";
  }

  static bool is_allowed_name(std::string_view name) {
    using namespace spec_allow_list;
    return matches_word_list(operations, name) || matches_word_list(attribute_names, name);
  }

  /// Inside some operations of PDL and of the transform dialect, MLIR omits the dialect's prefix.
  static bool is_allowed_word(std::string_view word) {
    return matches_word_list(spec_allow_list::keywords, word) ||
           is_allowed_name(concat({"pdl.", word})) || is_allowed_name(concat({"transform.", word}));
  }

  std::string check_token() {
    using namespace spec_allow_list;
    const std::string_view token = get_token(0);
    const bool is_print_message = is_in_print_;
    is_in_print_ =
        token == "transform.print" || token == "\"transform.print\"" ||
        (is_in_print_ && (token[0] == '%' || matches_word_list("( ) < { name =", token)));
    if (!update_brackets())
      return "unbalanced " + quote(token);
    // MLIR finds the end of an attribute by counting brackets, even those in comments.
    if (std::binary_search(precedes_ambiguous_comment_.begin(), precedes_ambiguous_comment_.end(),
                           index_) &&
        closers_.contains('>'))
      return "a comment inside an attribute or a type cannot contain <, > or a quote";

    if (token[0] == '"') {
      if (token.size() == 1)
        return "unterminated string";
      const std::string_view text = token.substr(1, token.size() - 2);
      if (get_token(1) == "(" && get_token(-2) != "loc")
        return reject_unless(is_allowed_name(text), text);
      return reject_unless(
          is_in_data() || is_print_message || is_allowed_name(text) ||
              (get_token(-1) == "=" && matches_word_list(keys_of_free_text, get_token(-2))),
          text);
    }
    if (starts_identifier(token))
      return reject_unless(token.contains('.')
                               ? is_allowed_name(token)
                               : is_in_data() || get_token(1) == "=" || is_allowed_word(token),
                           token);
    if (token.size() > 1 && token.ends_with('-'))
      return reject_unless(false, token);
    if (!is_attribute_or_type(token))
      return {};
    // `#dialect<mnemonic ...>` is the same as `#dialect.mnemonic<...>`. Any other name is an alias.
    const std::string symbol = !token.contains('.') && get_token(1) == "<"
                                   ? concat({token, ".", get_token(2)})
                                   : std::string(token);
    return reject_unless(!symbol.contains('.') || matches_word_list(dialect_symbols, symbol),
                         symbol);
  }

  static bool is_attribute_or_type(std::string_view token) {
    return token.size() > 1 && (token[0] == '#' || token[0] == '!') && !is_digit(token[1]);
  }

  /// Returns false if the current token closes a bracket that is not the innermost open one.
  bool update_brackets() {
    constexpr std::string_view openers = "<([{";
    constexpr std::string_view closers = ">)]}";
    const char first = get_token(0)[0];
    if (const std::size_t kind = openers.find(first); kind != std::string_view::npos) {
      const bool opens_properties = get_token(1) == "{" && !is_attribute_or_type(get_token(-1));
      closers_ += closers[kind];
      if (is_in_data() || first == '[' || (first == '<' && !opens_properties) ||
          (first == '(' && get_token(-1) == "loc"))
        ++data_depth_;
    } else if (closers.contains(first)) {
      if (!closers_.ends_with(first))
        return false;
      closers_.pop_back();
      data_depth_ -= is_in_data() ? 1 : 0;
    }
    return true;
  }

  /// The tokens of the spec, without comments.
  std::vector<std::string_view> tokens_;
  /// The index of each token that a comment with a bracket or a quote follows.
  std::vector<std::size_t> precedes_ambiguous_comment_;
  std::size_t index_ = 0;
  /// The closing character of each open bracket, innermost last.
  std::string closers_;
  /// The number of open brackets within a list, a location or the body of an attribute or a type.
  std::size_t data_depth_ = 0;
  /// True if only the operand and `name =` have followed a `transform.print`.
  bool is_in_print_ = false;
};

} // namespace halcfg::detail
