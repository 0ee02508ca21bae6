// Looks prices up in a list that is passed by value, so every look-up copies all of it.
// prices_fast.cpp is the cure.
#include <cstdio>
#include <vector>

// NOLINTNEXTLINE(performance-unnecessary-value-param): the fault on show
[[gnu::noinline]] int price_of(std::vector<int> prices, int item) {
  return prices[item];
}

int main() {
  constexpr int items = 10000, orders = 100000;
  std::vector<int> prices(items, 3);
  long total = 0;
  for (int order = 0; order < orders; order++)
    total += price_of(prices, order % items);
  std::printf("%ld\n", total);
}
