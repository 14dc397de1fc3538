#ifndef HALCFG_TOOLS_SUPPORT_SUBPROCESS_H
#define HALCFG_TOOLS_SUPPORT_SUBPROCESS_H

#include "tools/support/Result.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <chrono>
#include <optional>
#include <string>
#include <vector>

namespace mlir::halcfg {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

/// The time at which a subprocess is killed; `std::nullopt` for no timeout.
using Deadline = std::optional<Clock::time_point>;

/// Returns the time that is `seconds` from now.
inline Clock::time_point makeDeadline(double seconds) {
  return Clock::now() + std::chrono::duration_cast<Clock::duration>(Seconds(seconds));
}

inline double getSecondsSince(Clock::time_point start) {
  return Seconds(Clock::now() - start).count();
}

/// While a guard exists, a signal that would terminate this program kills its subprocesses instead.
/// The signal is raised again when the last guard is destroyed, so that the destructors that run
/// before then can remove their files.
class InterruptGuard {
public:
  InterruptGuard();
  ~InterruptGuard();
  InterruptGuard(const InterruptGuard &) = delete;

  static bool isInterrupted();

  /// Discards a caught SIGINT that the caller has handled, so that it is not raised again.
  static void clearPendingInterrupt();
};

/// A new temporary directory. It is removed with this object, even if a signal terminates the
/// program.
class ScratchDirectory {
public:
  ScratchDirectory();
  ~ScratchDirectory();

  /// Fails if the directory could not be created.
  Result<> verify() const;

  std::string getPath(llvm::StringRef name = {}) const { return path + '/' + name.str(); }

  /// Prevents the removal of the directory.
  void keep();

private:
  InterruptGuard guard;
  std::string path;
  std::error_code error;
};

struct Invocation {
  /// The program's path, then its arguments.
  std::vector<std::string> command;
  /// The file for its standard input; empty for none.
  std::string input = {};
  Deadline deadline = {};
  /// Whether to keep the files that the program writes to its `TMPDIR`.
  bool keepsFiles = false;
};

struct ProgramResult {
  /// Negative if the program could not start, crashed or timed out.
  int status = -1;
  /// Why the status is negative.
  std::string failureReason = {};
  bool timedOut = false;
  std::string output = {};
  std::string errors = {};
};

/// Runs a program without a shell, and leaves none of its processes or temporary files behind.
/// Several threads may call this at once.
///
///     runProgram({.command = {"/usr/bin/rocminfo"}, .deadline = makeDeadline(10)}).output
ProgramResult runProgram(const Invocation &invocation);

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_SUPPORT_SUBPROCESS_H
