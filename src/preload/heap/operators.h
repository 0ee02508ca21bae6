// C++'s `new` and `delete`. The standard library's end in malloc and free, and a plug-in may have
// its own, so ours are not exported. Only those of jemalloc and its like are pointed at them.
#pragma once

// Returns null if the symbol is no such operator.
void *operators_find(const char *symbol);
