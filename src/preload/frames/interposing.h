// Puts the stand-ins between a program and the graphics libraries that it links or opens. Their
// names are not exported: that would also capture variables of those names, and weak references.
#pragma once

// Takes in the libraries that were loaded since the last call.
void interposing_update(void);
