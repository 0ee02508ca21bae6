// Adds up the digits in a text, and learns of every other character by an exception.
// fields_fast.cpp is the cure.
#include <cstdio>

struct NotADigit {};

static int digit_value(char character) {
  if (character < '0' || character > '9')
    throw NotADigit();
  return character - '0';
}

int main() {
  static const char text[] = "7 cats, 12 dogs";
  long sum = 0, skipped = 0;
  for (int round = 0; round < 4000; round++) {
    try {
      sum += digit_value(text[round % sizeof text]);
    } catch (const NotADigit &) {
      skipped++;
    }
  }
  std::printf("%ld, %ld skipped\n", sum, skipped);
}
