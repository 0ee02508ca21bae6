// A recorder maps the files of a program that may yet truncate them, as `cp` does to its target.
#pragma once

// From now on, what is cut from a mapped file reads as zeros, and does not end the recording.
void truncation_tolerate(void);
