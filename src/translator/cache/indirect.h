// Indirect jumps and calls. Each site has an edge of its own for each target,
// which compares the address in r11 and counts:
//
//   site:    jmp first                     calls only: most have one target
//   lookup:  eax = hash(r11); and rax, [mask]; add rax, [table]; jmp [rax]
//   target:  cmp r11, address; jne next    to the lookup, the bucket's next, or the exit
//            the edge
//
// Everything here needs the lock.
#pragma once
#include "translator/cache/exits.h"

void indirect_clear(void);

// Ends a block that is saved, with its target in r11.
void indirect_add_site(Exit exit);

// Adds a target to a site. Returns where a thread that missed it goes on.
const uint8_t *indirect_link(ExitId id, uint64_t address);

// Makes every site miss its targets in a range.
void indirect_forget(uint64_t start, uint64_t end);
void indirect_forget_address(uint64_t address);
