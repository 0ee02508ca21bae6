#pragma once

enum { DECIMAL = 10, HEXADECIMAL = 16 };
