// Virtual calls, templates and exceptions, for comparing counts with Callgrind's.
#include "check.h"

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <vector>

namespace {
int destroyed;

struct Shape {
  virtual ~Shape() {
    destroyed++;
  }
  virtual int area() const = 0;
};

struct Square : Shape {
  int side;
  explicit Square(int length) : side(length) {
  }
  int area() const override {
    return side * side;
  }
};

struct Line : Shape {
  int area() const override {
    throw 1;
  }
};

KEEP std::unique_ptr<Shape> make_shape(int seed) {
  if (seed % 7 == 0)
    return std::make_unique<Line>();
  return std::make_unique<Square>(seed * 37 % 23);
}

KEEP int area_of(int seed) {
  return make_shape(seed)->area();
}
} // namespace

int main() {
  std::vector<int> areas;
  std::map<int, int> tally;
  std::function<void(int)> note = [&](int area) { tally[area]++; };
  for (int seed = 0; seed < 100; seed++) {
    try {
      areas.push_back(area_of(seed));
    } catch (int) {
      note(-1);
    }
  }
  std::sort(areas.begin(), areas.end(), std::greater<>());
  std::for_each(areas.begin(), areas.end(), note);
  printf("%d %zu %d\n", areas[0], tally.size(), destroyed);
}
