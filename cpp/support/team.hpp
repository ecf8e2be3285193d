// The threads of one call into the core, and its way of being interrupted.
//
// The threads start at the first large job and end with the call. A pool that outlived the call, as
// OpenMP's does, would hang in a forked child.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>

#include "support/types.hpp"

namespace structsvm {

class Team {
 public:
  // `interrupt` is called now and then on the calling thread, and stops the work by throwing.
  explicit Team(int threads = 1, std::function<void()> interrupt = {})
      : threads_(threads), interrupt_(std::move(interrupt)) {}

  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;

  ~Team() {
    announce([&] { closing_ = true; });
    for (std::thread& worker : workers_) worker.join();
  }

  // Long loops call this. On the team's other threads it only ends a job that has failed.
  void poll() {
    if (failed_) throw std::runtime_error("the job has failed on another thread");
    if (!interrupt_ || std::this_thread::get_id() != owner_) return;
    const auto now = Clock::now();
    if (now - polled_ < std::chrono::milliseconds(50)) return;
    polled_ = now;
    interrupt_();
  }

  // Calls body(begin, end) on consecutive ranges of `grain` items. The ranges do not depend on the
  // number of threads, so neither do the results. `flops` is the rough cost of the whole job.
  // A call from inside another one runs on its own thread.
  template <class Body>
  void split(Index count, Index grain, double flops, const Body& body) {
    const Index tasks = ceil_div(count, grain);
    const auto task = [&](Index k) { body(k * grain, std::min(count, (k + 1) * grain)); };
    if (threads_ > 1 && tasks > 1 && !busy_ && flops > (workers_.empty() ? 3e7 : 2e6)) {
      share(tasks, task);
      return;
    }
    for (Index k = 0; k < tasks; ++k) {
      if (flops > 1e8) poll();
      task(k);
    }
  }

 private:
  using Clock = std::chrono::steady_clock;

  void share(Index tasks, const std::function<void(Index)>& task) {
    while (length(workers_) < threads_ - 1) workers_.emplace_back([this] { serve(); });
    task_ = &task;
    busy_ = true;
    unfinished_ = tasks;
    announce([&] { unclaimed_ = tasks; });
    work();
    await([&] { return unfinished_ == 0; });
    busy_ = false;
    if (failed_.exchange(false)) std::rethrow_exception(std::exchange(failure_, nullptr));
  }

  void serve() {
    while (!closing_) {
      work();
      await([&] { return unclaimed_ > 0 || closing_; });
    }
  }

  void work() {
    Index left = unclaimed_;
    while (left > 0) {
      if (!unclaimed_.compare_exchange_weak(left, left - 1)) continue;
      try {
        if (!failed_) (*task_)(left - 1);
        if (!failed_) poll();
      } catch (...) {
        if (!failed_.exchange(true)) failure_ = std::current_exception();
      }
      if (--unfinished_ == 0) announce([] {});
      left = unclaimed_;
    }
  }

  template <class Change>
  void announce(const Change& change) {
    const std::lock_guard lock(mutex_);
    change();
    changed_.notify_all();
  }

  // A solver's jobs follow each other faster than a sleeping thread wakes, so yield for a while.
  template <class Condition>
  void await(const Condition& condition) {
    const auto patience = Clock::now() + std::chrono::microseconds(500);
    while (!condition() && Clock::now() < patience) std::this_thread::yield();
    if (condition()) return;
    std::unique_lock lock(mutex_);
    changed_.wait(lock, condition);
  }

  int threads_;
  std::function<void()> interrupt_;
  std::thread::id owner_ = std::this_thread::get_id();
  Clock::time_point polled_ = Clock::now();

  std::vector<std::thread> workers_;
  std::mutex mutex_;
  std::condition_variable changed_;
  const std::function<void(Index)>* task_ = nullptr;
  std::atomic<Index> unclaimed_ = 0, unfinished_ = 0;
  std::atomic<bool> busy_ = false, closing_ = false, failed_ = false;
  std::exception_ptr failure_;
};

}  // namespace structsvm
