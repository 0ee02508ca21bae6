// Prints a checksum of an account's balances. Each is added up again from the first payment, so the
// time grows with the square of their number. running_total_fast.c is the cure.
//
// Usage: running_total_slow [PAYMENTS]
#include <stdio.h>
#include <stdlib.h>

unsigned long check_balances(const unsigned *payments, size_t count) {
  unsigned long checksum = 0;
  for (size_t day = 0; day < count; day++) {
    unsigned long balance = 0;
    for (size_t earlier = 0; earlier <= day; earlier++)
      balance += payments[earlier];
    checksum = checksum * 31 + balance;
  }
  return checksum;
}

int main(int argc, char **argv) {
  size_t count = argc > 1 ? strtoul(argv[1], NULL, 10) : 5000;
  unsigned *payments = calloc(count + 1, sizeof *payments);
  if (!payments)
    abort();
  for (size_t i = 0; i < count; i++)
    payments[i] = i * 37 % 100;
  printf("%lx\n", check_balances(payments, count));
  free(payments);
}
