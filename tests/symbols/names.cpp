// Inlined functions with and without linkage names.
#define INLINED inline __attribute__((always_inline))

volatile int sink;

namespace shop {
struct Index {
  INLINED void add(int value) const {
    sink = value;
  }
  void remove(int value);
};

__attribute__((noinline)) void Index::remove(int value) {
  sink = -value;
}

namespace {
struct Hidden {
  INLINED void operator<<(int value) const {
    sink = value + 1;
  }
};
} // namespace

static INLINED void local_helper(int value) {
  sink = value + 2;
}

template <typename Number> INLINED void put(Number value) {
  sink = static_cast<int>(value) + 3;
}
} // namespace shop

int main(int argc, char **) {
  shop::Index index;
  index.add(argc);
  index.remove(argc);
  shop::Hidden() << argc;
  shop::local_helper(argc);
  shop::put<long>(argc);
  auto note = [](int value) __attribute__((always_inline)) {
    sink = value + 4;
  };
  note(argc);
  return 0;
}
