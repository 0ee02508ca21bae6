// As loop_lines.c, for what C++ adds. The library's loops go by the line that calls them.
#include <algorithm>
#include <numeric>
#include <vector>

#define APART __attribute__((noinline))

volatile int sink, size = 1003;

APART void over_range(std::vector<int> &numbers) {
  int next = 0;
  for (int &number : numbers) // loop
    number = next++;
}

APART void in_library(const std::vector<int> &numbers) {
  for (int wanted = 0; wanted < size; wanted += 100)                      // loop
    sink = std::accumulate(numbers.begin(), numbers.begin() + wanted, 0); // library
}

APART void check(int value) {
  if (value % 3)
    throw value;
}

APART void catching(int count) {
  for (int i = 0; i < count; i++) { // loop
    try {
      check(i);
    } catch (int value) {
      sink = value;
    }
  }
  for (int i = 0; i < count - 10; i++) { // loop
    try {
      check(1);
    } catch (int value) {
      sink = -value;
    }
  }
}

int main() {
  std::vector<int> numbers(size);
  over_range(numbers);
  in_library(numbers);
  catching(size / 30);
}
