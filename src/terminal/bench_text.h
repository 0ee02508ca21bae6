// What `quern bench` prints for people.
#pragma once
#include "bench/shelf.h"
#include "terminal/terminal.h"

// `base` is null unless they were compared.
void bench_print(Terminal *terminal, const Results *results, const Results *base);

void bench_print_list(Terminal *terminal, const Baselines *baselines);
