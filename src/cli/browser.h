// Gets the user's browser to an address on this machine's loopback.
#pragma once
#include <stdbool.h>
#include <stdint.h>

// Starts $BROWSER or xdg-open if there is a display, and does not wait. Prints why it could not.
void browser_open(const char *address);

// Under ssh, prints the command that brings the port to the user's own machine.
void browser_advise_tunnel(uint16_t port);
