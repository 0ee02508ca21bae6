// The cure for prices_slow.cpp: the list is passed by reference.
#include <cstdio>
#include <vector>

[[gnu::noinline]] int price_of(const std::vector<int> &prices, int item) {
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
