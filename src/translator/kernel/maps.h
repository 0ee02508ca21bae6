// The program's view of its own /proc/self/maps and smaps. The translator's files, cache
// and counters show there as nameless memory that cannot be touched: a search for libc
// finds the program's, and a search for free addresses still avoids ours.
#pragma once

// If `fd` is one of those files, puts a filtered copy in its place.
void maps_filter(int fd);
