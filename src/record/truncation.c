#include "record/truncation.h"

#include "base/processor.h"

#include <signal.h>
#include <stdint.h>
#include <sys/mman.h>

static void replace_page(int number, siginfo_t *fault, void *context) {
  (void)context;
  void *page = (void *)(page_start((uintptr_t)fault->si_addr));
  if (fault->si_code == BUS_ADRERR && mmap(page, page_size(), PROT_READ | PROT_WRITE,
                                           MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == page)
    return;
  signal(number, SIG_DFL);
  raise(number);
}

void truncation_tolerate(void) {
  sigaction(SIGBUS, &(struct sigaction){.sa_sigaction = replace_page, .sa_flags = SA_SIGINFO},
            NULL);
}
