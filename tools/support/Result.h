#ifndef HALCFG_TOOLS_SUPPORT_RESULT_H
#define HALCFG_TOOLS_SUPPORT_RESULT_H

// The one error type of the programs. Errors from LLVM are converted at the call, with `toResult`.

#include "halcfg/diagnostic.hpp"
#include "llvm/Support/Error.h"

namespace mlir::halcfg {

namespace model = ::halcfg;

/// A value, or diagnostics. Unlike `llvm::Error`, it converts to true on success. Return `{}` for a
/// successful `Result<>`, and a `model::diagnostic` or `model::diagnostics` for a failure.
template <class T = void> using Result = model::result<T>;

/// The errors that a caller handles differently from others.
enum class ErrorKind {
  Other,
  /// The command-line arguments are invalid, regardless of the contents of any file.
  Usage,
  /// `iree-compile` failed, and its captured output has the reason.
  CompilerFailure,
  /// A usage error or a negative answer was printed already, so only the exit status remains.
  AlreadyReported,
  /// A dry run reached its first command.
  DryRunEnd,
  /// One of the programs of IREE's runtime failed.
  RuntimeFailure,
  /// One of the programs of IREE's runtime was killed at its deadline.
  RuntimeTimeout,
};

/// Returns a diagnostic without a location. `exitStatus` is the status to exit with, for a
/// `CompilerFailure` or an `AlreadyReported`.
model::diagnostic makeError(const llvm::Twine &message, ErrorKind kind = ErrorKind::Other,
                            uint8_t exitStatus = 0);

inline model::diagnostic makeUsageError(const llvm::Twine &message) {
  return makeError(message, ErrorKind::Usage);
}

/// These return the arguments of the `makeError` call that created `error`.
ErrorKind getErrorKind(const model::diagnostic &error);
int getExitStatus(const model::diagnostic &error);

/// Returns whether `result` has exactly one error, and that error is of `kind`.
template <class T> bool failedWith(const Result<T> &result, ErrorKind kind) {
  return result.errors().size() == 1 && getErrorKind(result.errors()[0]) == kind;
}

/// Returns the message of the first error of `result`, which must be a failure.
template <class T> std::string getErrorMessage(const Result<T> &result) {
  return result.error()[0].message;
}

/// Returns the errors of `first` followed by those of `second`; a success if there are none.
Result<> joinResults(const Result<> &first, const Result<> &second);

inline Result<> toResult(llvm::Error error) {
  return error ? makeError(toString(std::move(error))) : Result<>();
}

template <class T> Result<T> toResult(llvm::Expected<T> value) {
  if (!value)
    return makeError(toString(value.takeError()));
  return std::move(*value);
}

/// Returns a location that refers to the whole file at `path`.
inline model::location locateFile(llvm::StringRef path) {
  return {std::make_shared<model::source_file>(path.str(), "")};
}

/// Returns a diagnostic that is located at the whole file at `path`.
inline model::diagnostic makeFileError(llvm::StringRef path, std::string message,
                                       std::string hint = {}) {
  return {locateFile(path), std::move(message), std::move(hint)};
}

} // namespace mlir::halcfg

/// Evaluates a `Result`. If it is a failure, returns its errors from the enclosing function.
#define RETURN_IF_ERROR(...)                                                                       \
  do {                                                                                             \
    if (auto checkedResult = (__VA_ARGS__); !checkedResult)                                        \
      return std::move(checkedResult).error();                                                     \
  } while (false)

/// Like `RETURN_IF_ERROR`, and otherwise moves the value to `target`, a declaration or an lvalue.
/// It expands to several statements, so it needs braces as the body of an `if` or a loop.
///
///     ASSIGN_OR_RETURN(OutputFile output, OutputFile::open(path));
#define ASSIGN_OR_RETURN(target, ...)                                                              \
  HALCFG_ASSIGN_OR_RETURN(HALCFG_RESULT_NAME(__LINE__), target, __VA_ARGS__)

// NOLINTBEGIN(bugprone-macro-parentheses): a declaration cannot be parenthesized.
#define HALCFG_ASSIGN_OR_RETURN(name, target, ...)                                                 \
  auto name = (__VA_ARGS__);                                                                       \
  if (!name)                                                                                       \
    return std::move(name).error();                                                                \
  target = *std::move(name)
// NOLINTEND(bugprone-macro-parentheses)
#define HALCFG_RESULT_NAME(line) HALCFG_CONCATENATE(resultOnLine, line)
#define HALCFG_CONCATENATE(prefix, suffix) prefix##suffix

#endif // HALCFG_TOOLS_SUPPORT_RESULT_H
