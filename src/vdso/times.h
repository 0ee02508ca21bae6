// The clocks of a repeatable run, for its vDSO and for the translator.
#pragma once

// The program starts at this uptime, on 1 January 2026 at 00:00 UTC. Both are early, so that a
// deadline which reaches the kernel unconverted has passed, and does not lie years ahead.
#define START_UPTIME_S 100
#define BOOT_DATE_S (1767225600 - START_UPTIME_S)

// Sets of clock ids: REALTIME, with its COARSE and ALARM forms, and TAI; then MONOTONIC, with its
// RAW and COARSE forms, and BOOTTIME with its ALARM form.
#define CALENDAR_CLOCKS (1 << 0 | 1 << 5 | 1 << 8 | 1 << 11)
#define UPTIME_CLOCKS (1 << 1 | 1 << 4 | 1 << 6 | 1 << 7 | 1 << 9)
#define LAST_CLOCK 11
