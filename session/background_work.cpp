#include "session/background_work.hpp"

#include <utility>

#include "blas/device.hpp"
#include "session/sweep_observer.hpp"

namespace oth {

int spare_threads(bool solves_alone) { return solves_alone && cpu_threads() >= 4 ? cpu_threads() / 2 : 0; }

void BackgroundWork::start(std::function<void()> work) {
  aside_ = true;
  stopping_ = false;
  work_ =
      std::async(std::launch::async, [work = std::move(work), threads = std::max(spare_threads(true), 1)] {
        set_cpu_threads(threads);
        work();
      });
}

std::optional<BackgroundWork::News> BackgroundWork::take_news() {
  const std::lock_guard lock(mutex_);
  return std::exchange(news_, std::nullopt);
}

void BackgroundWork::finish() {
  std::optional<SolveKey> followed;
  SolveObserver follower;
  while (work_.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready) {
    observer_.check_stop();
    const std::optional<News> news = take_news();
    if (!news) continue;
    if (std::exchange(followed, news->key) != news->key) follower = observer_.starting(news->key);
    if (follower.progress && !follower.progress(news->progress)) stopping_ = true;
  }
  aside_ = false;
  work_.get();
}

void BackgroundWork::abandon() {
  stopping_ = true;
  if (started()) work_.wait();
  work_ = {};
  aside_ = false;
}

void BackgroundWork::check_stop() {
  if (!aside_) return observer_.check_stop();
  if (stopping_) throw Stopped("the check of the mesh was stopped");
}

SolveObserver BackgroundWork::starting(const SolveKey& key) {
  if (!aside_) return observer_.starting(key);
  return {.progress = [this, key](const Progress& progress) {
    const std::lock_guard lock(mutex_);
    news_ = {key, progress};
    return !stopping_;
  }};
}

}  // namespace oth
