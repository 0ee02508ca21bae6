# Compiles and links a few small programs: many short processes, as in most builds.
PROGRAMS := $(patsubst sources/%.c,built/%,$(wildcard sources/*.c))

all: $(PROGRAMS)
	cksum $(sort $^)

built/%: sources/%.c
	gcc -O2 -g $< -o $@
