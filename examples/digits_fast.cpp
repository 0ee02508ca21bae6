// The cure for digits_slow.cpp: one vector keeps its storage from number to number.
#include <cstdio>
#include <vector>

static bool is_palindrome(int number, std::vector<int> &digits) {
  digits.clear();
  for (; number; number /= 10)
    digits.push_back(number % 10);
  return std::equal(digits.begin(), digits.end(), digits.rbegin());
}

int main() {
  std::vector<int> digits;
  int found = 0;
  for (int number = 10000; number < 100000; number++)
    found += is_palindrome(number, digits);
  std::printf("%d\n", found);
}
