#include "record/truncation.h"

#include <signal.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/user.h>

static void replace_page(int number, siginfo_t *fault, void *context) {
  (void)context;
  void *page = (void *)((uintptr_t)fault->si_addr & PAGE_MASK);
  if (fault->si_code == BUS_ADRERR && mmap(page, PAGE_SIZE, PROT_READ | PROT_WRITE,
                                           MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == page)
    return;
  signal(number, SIG_DFL);
  raise(number);
}

void truncation_tolerate(void) {
  sigaction(SIGBUS, &(struct sigaction){.sa_sigaction = replace_page, .sa_flags = SA_SIGINFO},
            NULL);
}
