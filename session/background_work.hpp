#pragma once

#include <atomic>
#include <functional>
#include <future>
#include <mutex>

#include "session/check_observer.hpp"

namespace oth {

/// Those that work beside a solver may have: 0 if that shares its work with other ranks, or needs the few
/// that there are.
int spare_threads(bool solves_alone);

/// Runs a check's solves on another thread. They report to this, and the true observer hears of them only on
/// its own thread, while that waits. Without work in the background it passes every call on.
class BackgroundWork final : public CheckObserver {
 public:
  explicit BackgroundWork(CheckObserver& observer) : observer_(observer) {}
  ~BackgroundWork() override { abandon(); }

  void start(std::function<void()> work);
  bool started() const { return work_.valid(); }
  /// Throws what the work threw, or Stopped.
  void finish();
  /// Stops the work, and waits for it.
  void abandon();

  void check_stop() override;
  SolveObserver starting(const SolveKey& key) override;

 private:
  struct News {
    SolveKey key;
    Progress progress;
  };

  std::optional<News> take_news();

  CheckObserver& observer_;
  std::atomic<bool> aside_ = false;
  std::atomic<bool> stopping_ = false;
  std::mutex mutex_;
  std::optional<News> news_;
  std::future<void> work_;
};

}  // namespace oth
