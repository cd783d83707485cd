#pragma once

#include <condition_variable>
#include <cstring>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <stdexcept>
#include <thread>

#include "blas/device.hpp"

namespace oth::test {

/// Threads that stand in for the processes of an MPI job. Sizes that do not match, and waits that nothing
/// can end, throw.
class ThreadedRanks {
 public:
  /// Runs `work` on `count` threads, and rethrows the first exception. Each must make a Device of its own.
  static void run(int count, const std::function<void(const Ranks&)>& work) {
    ThreadedRanks job(count);
    {
      std::vector<std::jthread> threads;
      threads.reserve(count);
      for (int rank = 0; rank < count; ++rank) threads.emplace_back([&, rank] { job.run_rank(rank, work); });
    }
    if (job.error_) std::rethrow_exception(job.error_);
  }

 private:
  class Port final : public Transport {
   public:
    Port(ThreadedRanks& job, int rank) : job_(job), rank_(rank) {}
    int rank() const override { return rank_; }
    int count() const override { return job_.count_; }
    bool reaches_gpu_memory() const override { return false; }

    void start(std::span<const Message> sends, std::span<const Message> receives) override {
      for (const Message& message : sends) job_.post(rank_, message.peer, message.data, message.bytes);
      awaited_.assign(receives.begin(), receives.end());
    }

    void finish() override {
      for (const Message& message : awaited_) job_.collect(message.peer, rank_, message.data, message.bytes);
    }

    void all_gather(const void* mine, void* all, std::size_t bytes) override {
      for (int peer = 0; peer < count(); ++peer) job_.post(rank_, peer, mine, bytes);
      for (int peer = 0; peer < count(); ++peer) {
        job_.collect(peer, rank_, static_cast<char*>(all) + peer * bytes, bytes);
      }
    }

    void broadcast(void* data, std::size_t bytes, int root) override {
      for (int peer = 0; rank_ == root && peer < count(); ++peer) job_.post(rank_, peer, data, bytes);
      job_.collect(root, rank_, data, bytes);
    }

   private:
    ThreadedRanks& job_;
    int rank_;
    std::vector<Message> awaited_;
  };

  using Queue = std::deque<std::vector<char>>;

  explicit ThreadedRanks(int count)
      : count_(count), queues_(static_cast<std::size_t>(count) * count), awaited_(count), ended_(count) {}

  void run_rank(int rank, const std::function<void(const Ranks&)>& work) {
    set_cpu_threads(1);
    std::exception_ptr error;
    try {
      work(Ranks(std::make_shared<Port>(*this, rank)));
    } catch (...) {
      error = std::current_exception();
    }
    const std::lock_guard lock(mutex_);
    if (!error_) error_ = error;
    ended_[rank] = true;
    changed_.notify_all();
  }

  void post(int from, int to, const void* data, std::size_t bytes) {
    const std::lock_guard lock(mutex_);
    const auto* first = static_cast<const char*>(data);
    queues_[from * count_ + to].emplace_back(first, first + bytes);
    changed_.notify_all();
  }

  bool all_stuck() const {
    for (int rank = 0; rank < count_; ++rank) {
      if (!ended_[rank] && (awaited_[rank] == nullptr || !awaited_[rank]->empty())) return false;
    }
    return true;
  }

  void collect(int from, int to, void* data, std::size_t bytes) {
    std::unique_lock lock(mutex_);
    Queue& queue = queues_[from * count_ + to];
    awaited_[to] = &queue;
    changed_.wait(lock, [&] { return !queue.empty() || all_stuck(); });
    awaited_[to] = nullptr;
    if (queue.empty()) throw std::logic_error("a rank waits for a message that no rank sends");
    if (queue.front().size() != bytes) throw std::logic_error("two ranks disagree on a message's size");
    std::memcpy(data, queue.front().data(), bytes);
    queue.pop_front();
  }

  int count_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Queue> queues_;
  std::vector<const Queue*> awaited_;
  std::vector<bool> ended_;
  std::exception_ptr error_;
};

}  // namespace oth::test
