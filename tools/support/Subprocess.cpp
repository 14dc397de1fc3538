#include "tools/support/Subprocess.h"

#include "tools/support/Cleanup.h"
#include "tools/support/InputFile.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/raw_ostream.h"

#include <array>
#include <atomic>
#include <csignal>
#include <future>
#include <mutex>
#include <unistd.h>
#include <utility>

using namespace llvm;

namespace mlir::halcfg {
namespace {

constexpr std::array kSignals{SIGHUP, SIGINT, SIGPIPE, SIGQUIT, SIGTERM};
std::atomic<int> caughtSignal = 0;
/// The leader of each running program's process group; 0 marks a free slot.
std::array<std::atomic<pid_t>, 1024> groupLeaders;

std::mutex guardMutex;
unsigned guardCount = 0;
std::array<struct sigaction, kSignals.size()> previousActions;

void killProcessGroup(pid_t leader) {
  kill(leader, SIGKILL); // It may not have created its group yet.
  kill(-leader, SIGKILL);
}

void handleSignal(int signalNumber) {
  caughtSignal = signalNumber;
  for (const pid_t leader : groupLeaders)
    if (leader != 0)
      killProcessGroup(leader);
}

/// Waits for `child`, a process group leader, and then kills the remaining processes of its group.
void waitForChild(const sys::ProcessInfo &child, Deadline deadline, ProgramResult &result) {
  auto *const slot = find_if(groupLeaders, [&](std::atomic<pid_t> &entry) {
    pid_t freeSlot = 0;
    return entry.compare_exchange_strong(freeSlot, child.Pid);
  });
  if (caughtSignal)
    killProcessGroup(child.Pid);

  // LLVM implements its timeout with `alarm`, of which a process has only one.
  std::future<int> status = std::async(deadline ? std::launch::async : std::launch::deferred, [&] {
    return sys::Wait(child, /*SecondsToWait=*/std::nullopt, &result.failureReason).ReturnCode;
  });
  const Clock::time_point start = Clock::now();
  result.timedOut = deadline && status.wait_until(*deadline) == std::future_status::timeout;
  if (result.timedOut)
    killProcessGroup(child.Pid);
  result.status = status.get();
  if (result.timedOut)
    result.failureReason = formatv("timed out after {0:f0} s", getSecondsSince(start));

  kill(-child.Pid, SIGKILL);
  unregisterChild(child.Pid);
  if (slot != groupLeaders.end())
    *slot = 0;
}

/// Returns this program's environment, overridden by `assignment`, which is `NAME=VALUE`.
SmallVector<StringRef> getEnvironmentWith(StringRef assignment) {
  SmallVector<StringRef> environment{assignment};
  for (char **entry = environ; *entry; ++entry)
    if (StringRef(*entry).split('=').first != assignment.split('=').first)
      environment.push_back(*entry);
  return environment;
}

} // namespace

InterruptGuard::InterruptGuard() {
  const std::scoped_lock lock(guardMutex);
  struct sigaction action = {};
  action.sa_flags = SA_RESTART;
  action.sa_handler = handleSignal;
  if (guardCount++ == 0)
    for (const auto [signalNumber, previousAction] : zip_equal(kSignals, previousActions))
      sigaction(signalNumber, &action, &previousAction);
}

InterruptGuard::~InterruptGuard() {
  const std::scoped_lock lock(guardMutex);
  if (--guardCount != 0)
    return;
  for (const auto [signalNumber, previousAction] : zip_equal(kSignals, previousActions))
    sigaction(signalNumber, &previousAction, nullptr);
  if (caughtSignal)
    std::raise(caughtSignal);
}

bool InterruptGuard::isInterrupted() { return caughtSignal != 0; }

void InterruptGuard::clearPendingInterrupt() {
  int expectedSignal = SIGINT;
  caughtSignal.compare_exchange_strong(expectedSignal, 0);
}

ScratchDirectory::ScratchDirectory() {
  SmallString<128> createdPath;
  error = sys::fs::createUniqueDirectory("halcfg", createdPath);
  if (error)
    return;
  path = createdPath.str();
  registerTemporaryPath(path);
}

ScratchDirectory::~ScratchDirectory() {
  if (!path.empty())
    std::ignore = sys::fs::remove_directories(path);
  keep();
}

void ScratchDirectory::keep() { unregisterTemporaryPath(std::exchange(path, {})); }

Result<> ScratchDirectory::verify() const {
  return error ? makeError("cannot make a temporary directory: " + error.message()) : Result<>();
}

ProgramResult runProgram(const Invocation &invocation) {
  ScratchDirectory scratch;
  if (const Result<> created = scratch.verify(); !created)
    return {.failureReason = getErrorMessage(created)};
  const std::string assignment = "TMPDIR=" + scratch.getPath();
  const std::string outputPath = scratch.getPath("output"), errorsPath = scratch.getPath("errors");
  const SmallVector<StringRef> command(invocation.command.begin(), invocation.command.end());

  // The child gets a process group, since pip's wrapper starts iree-compile, which starts linkers.
  ProgramResult result;
  const sys::ProcessInfo child = sys::ExecuteNoWait(
      command[0], command, getEnvironmentWith(assignment),
      {StringRef(invocation.input), StringRef(outputPath), StringRef(errorsPath)},
      /*MemoryLimit=*/0, &result.failureReason, /*ExecutionFailed=*/nullptr,
      /*AffinityMask=*/nullptr,
      /*DetachProcess=*/true);
  if (child.Pid == sys::ProcessInfo::InvalidPid)
    return result;
  waitForChild(child, invocation.deadline, result);
  result.output = readRegularFile(outputPath);
  result.errors = readRegularFile(errorsPath);
  if (invocation.keepsFiles && !InterruptGuard::isInterrupted())
    scratch.keep();
  return result;
}

} // namespace mlir::halcfg
