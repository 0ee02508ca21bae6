// Counts the numbers that read the same backwards. Each one's digits go into a new vector, which
// moves three times as it grows. digits_fast.cpp is the cure.
#include <cstdio>
#include <vector>

static bool is_palindrome(int number) {
  std::vector<int> digits;
  for (; number; number /= 10)
    digits.push_back(number % 10);
  return std::equal(digits.begin(), digits.end(), digits.rbegin());
}

int main() {
  int found = 0;
  for (int number = 10000; number < 100000; number++)
    found += is_palindrome(number);
  std::printf("%d\n", found);
}
