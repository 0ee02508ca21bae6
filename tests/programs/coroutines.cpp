// A C++ coroutine that ticks each of the 100,000 times that it is resumed.
#include "check.h"
#include "tick.h"

#include <coroutine>

struct Task {
  struct promise_type {
    Task get_return_object() {
      return {std::coroutine_handle<promise_type>::from_promise(*this)};
    }
    std::suspend_always initial_suspend() noexcept {
      return {};
    }
    std::suspend_always final_suspend() noexcept {
      return {};
    }
    void return_void() {
    }
    void unhandled_exception() {
    }
  };
  std::coroutine_handle<> handle;
};

static Task ticker() {
  for (;;) {
    tick();
    co_await std::suspend_always{};
  }
}

KEEP static void drive(Task task) {
  for (int i = 0; i < 100000; i++)
    task.handle.resume();
  task.handle.destroy();
}

int main() {
  drive(ticker());
}
