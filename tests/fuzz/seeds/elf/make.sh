#!/usr/bin/env bash
# One small program from each compiler and version of DWARF. Its code lies in the first page.
set -eu
flags=(-O2 -nostdlib -static "-Wl,-z,noseparate-code,-z,max-page-size=4096"
  "$QUERN_SOURCE_DIR/tests/programs/small_loops.c")
gcc "${flags[@]}" -gdwarf-5 -o gcc-5
gcc "${flags[@]}" -gdwarf-4 -fno-asynchronous-unwind-tables -o gcc-4
clang "${flags[@]}" -gdwarf-5 -o clang-5

# The frame's address is rsp + 8, by way of most operations; rbp is stored at rsp + 16.
gcc -x assembler - -nostdlib -shared -Wl,-z,noseparate-code -o expressions <<'END'
.cfi_startproc
.cfi_escape 0x0f, 17, 0x77, 0, 0x12, 0x06, 0x13, 0x31, 0x33, 0x24, 0x80, 0, 0x30, 0x2a, 0x1e, 0x16, 0x22, 0x23, 0
.cfi_escape 0x10, 6, 2, 0x77, 16
.cfi_register 3, 12
.fill 64, 1, 0x90
.cfi_endproc
END
