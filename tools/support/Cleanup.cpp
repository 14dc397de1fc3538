#include "tools/support/Cleanup.h"

#include "llvm/Support/Errno.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <climits>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <mutex>
#include <pthread.h>
#include <set>
#include <string>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

namespace mlir::halcfg {
namespace {

/// Registers or unregisters `child` or, if that is 0, `path`.
struct Message {
  bool isRegistered;
  pid_t child;
  std::array<char, PATH_MAX> path = {};
};

std::atomic<int> cleanupSocket = -1;
pid_t cleanupProcess = 0;

/// This is async-signal-safe, so a child may call it between `fork` and `exec`.
void sendMessage(const Message &message) {
  llvm::sys::RetryAfterSignal(-1, send, cleanupSocket.load(), &message, sizeof message,
                              MSG_NOSIGNAL);
}

[[noreturn]] void runCleanupProcess(int socket) {
  // Neither a signal to the parent's process group nor one to its name may terminate this process.
  sigset_t allSignals;
  sigfillset(&allSignals);
  sigprocmask(SIG_BLOCK, &allSignals, nullptr);
  setsid();
  prctl(PR_SET_NAME, "temp-cleanup");

  std::set<pid_t> children;
  std::set<std::string> paths;
  for (Message message{}; recv(socket, &message, sizeof message, 0) > 0;) {
    const auto updateRegistration = [&](auto &set, const auto &element) {
      if (message.isRegistered)
        set.insert(element);
      else
        set.erase(element);
    };
    if (message.child != 0)
      updateRegistration(children, message.child);
    else
      updateRegistration(paths, message.path.data());
  }

  // A killed process may still complete a system call that creates a file, so this repeats until
  // all have exited. `kMaxAttempts` bounds the wait for zombies that nothing reaps.
  constexpr int kMaxAttempts = 50;
  for (int attempt = 0; attempt < kMaxAttempts; ++attempt) {
    std::erase_if(children, [](pid_t child) { return kill(-child, SIGKILL) != 0; });
    std::error_code ignoredError;
    for (const std::string &path : paths)
      std::filesystem::remove_all(path, ignoredError);
    if (children.empty())
      break;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  _exit(EXIT_SUCCESS);
}

/// Reaps the cleanup process, since the init process of a container may not.
void stopCleanupProcess() {
  shutdown(cleanupSocket, SHUT_WR);
  llvm::sys::RetryAfterSignal(-1, waitpid, cleanupProcess, nullptr, 0);
}

/// If this fails, the messages are lost, and only a SIGKILL leaks files or processes.
void startCleanupProcess() {
  std::array<int, 2> sockets{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets.data()) != 0)
    return;
  cleanupProcess = fork();
  close(sockets[cleanupProcess == 0 ? 0 : 1]);
  if (cleanupProcess == 0)
    runCleanupProcess(sockets[1]);
  cleanupSocket = sockets[0];
  if (cleanupProcess < 0)
    return;
  std::atexit(stopCleanupProcess);
  std::at_quick_exit(stopCleanupProcess);
  // The child holds the socket open until `exec`, so it cannot outlive this process unregistered.
  pthread_atfork(nullptr, nullptr, [] { sendMessage({true, getpid()}); });
}

void sendPath(bool isRegistered, llvm::StringRef path) {
  Message message{isRegistered, 0};
  if (path.size() >= message.path.size())
    return;
  std::ranges::copy(path, message.path.begin());
  sendMessage(message);
}

} // namespace

void registerTemporaryPath(llvm::StringRef path) {
  static std::once_flag started;
  std::call_once(started, startCleanupProcess);
  sendPath(true, path);
}

void unregisterTemporaryPath(llvm::StringRef path) { sendPath(false, path); }
void unregisterChild(pid_t pid) { sendMessage({false, pid}); }

} // namespace mlir::halcfg
