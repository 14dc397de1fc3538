#include "tools/support/Process.h"

#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/raw_ostream.h"

#include <csignal>
#include <cstdlib>
#include <new>

[[noreturn]] static void reportOutOfMemory() {
  llvm::errs() << "halcfg: error: out of memory while processing the input\n";
  llvm::sys::RunInterruptHandlers(); // Removes unfinished files.
  std::_Exit(EXIT_FAILURE);
}

void mlir::halcfg::setUpProcess() {
  std::set_new_handler(reportOutOfMemory);
  llvm::install_bad_alloc_error_handler([](void *, const char *, bool) { reportOutOfMemory(); });

  // Ignored signals are blocked, because LLVM installs handlers even for those.
  sigset_t blockedSignals;
  sigemptyset(&blockedSignals);
  sigaddset(&blockedSignals, SIGXFSZ);
  for (const int signalNumber : {SIGHUP, SIGINT, SIGQUIT})
    if (struct sigaction action;
        sigaction(signalNumber, nullptr, &action) == 0 && action.sa_handler == SIG_IGN)
      sigaddset(&blockedSignals, signalNumber);
  sigprocmask(SIG_BLOCK, &blockedSignals, nullptr);
}
