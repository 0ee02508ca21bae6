// The cure for fields_slow.cpp: a character that is no digit is expected, and so is a value.
#include <cstdio>
#include <optional>

static std::optional<int> digit_value(char character) {
  if (character < '0' || character > '9')
    return std::nullopt;
  return character - '0';
}

int main() {
  static const char text[] = "7 cats, 12 dogs";
  long sum = 0, skipped = 0;
  for (int round = 0; round < 4000; round++) {
    if (std::optional<int> value = digit_value(text[round % sizeof text]))
      sum += *value;
    else
      skipped++;
  }
  std::printf("%ld, %ld skipped\n", sum, skipped);
}
