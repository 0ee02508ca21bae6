// Prints a checksum of an account's balances. Unlike running_total_slow.c, it keeps the balance.
//
// Usage: running_total_fast [PAYMENTS]
#include <stdio.h>
#include <stdlib.h>

unsigned long check_balances(const unsigned *payments, size_t count) {
  unsigned long checksum = 0, balance = 0;
  for (size_t day = 0; day < count; day++) {
    balance += payments[day];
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
