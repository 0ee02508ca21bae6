// With -O2, churn is inlined into the standard library's wrapper of the thread.
#include <thread>

static volatile long sink;

static inline void churn() {
  for (long round = 0; round < 1000000; round++)
    sink = sink + round;
}

int main() {
  std::thread([] { churn(); }).join();
}
