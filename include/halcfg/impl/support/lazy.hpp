// A value that is computed on first use.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>

namespace halcfg {

namespace detail {

/// The type-erased state of a `lazy`, so that all types share one instantiation of `shared_ptr`.
class lazy_state {
public:
  virtual ~lazy_state() = default;

  bool is_ready() const { return result_ != nullptr; }

  const void *get_result() {
    std::call_once(once_, [this] { result_ = compute_result(); });
    return result_;
  }

protected:
  virtual const void *compute_result() = 0;

  std::atomic<const void *> result_ = nullptr;

private:
  std::once_flag once_;
};

} // namespace detail

/// Copies share the value, and several threads may read it concurrently. A default-constructed
/// `lazy` holds a default-constructed value.
///
///     lazy<std::string> greeting([] { return read_greeting(); });
///     greeting->size(); // Calls read_greeting.
template <class T> class lazy {
public:
  lazy() = default;

  template <class Function>
  explicit lazy(Function compute)
      : state_(static_cast<detail::lazy_state *>(new state<Function>(std::move(compute)))) {}

  bool is_ready() const { return state_ && state_->is_ready(); }

  const T &operator*() const { return *operator->(); }
  const T *operator->() const {
    if (state_)
      return static_cast<const T *>(state_->get_result());
    static const T empty{};
    return &empty;
  }

private:
  template <class Function> struct state final : detail::lazy_state {
    explicit state(Function function) : compute(std::move(function)) {}
    ~state() override { delete static_cast<const T *>(result_.load()); }
    const void *compute_result() override { return new T(compute()); }

    Function compute;
  };

  std::shared_ptr<detail::lazy_state> state_;
};

} // namespace halcfg
