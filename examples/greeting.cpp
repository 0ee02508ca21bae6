// Does so little that linking the C++ library at each start is nearly all of its cost:
//
//   c++ -g -O2 greeting.cpp           slow
//   c++ -g -O2 -static greeting.cpp   the cure
#include <cstdio>
#include <string>

int main(int argc, char **argv) {
  std::string name = argc > 1 ? argv[1] : "world";
  std::printf("Hello, %s\n", name.c_str());
}
