// Loops that are rescans or searches, and others that only look like them.
#include "quern.h"
#include "scenario.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum { SIZE = 1000, NAME_COUNT = 300 };

typedef struct Node {
  struct Node *next;
  char name[sizeof "-2147483648"];
} Node;

static volatile long sink;
static volatile int size = SIZE;
static int numbers[SIZE * SIZE];
static char text[SIZE * SIZE];
static Node nodes[SIZE];

KEEP static long sum(const int *first, int count) {
  long total = 0;
  for (int i = 0; i < count; i++)
    total += first[i];
  return total;
}

KEEP static void append_all(void) {
  Node *first = NULL;
  for (Node *node = nodes; node < nodes + size; node++) {
    Node **end = &first;
    while (*end)
      end = &(*end)->next;
    *end = node;
    node->next = NULL;
  }
  sink = (long)first;
}

SCENARIO(several_inputs) {
  for (int input = 0; input < 40; input++)
    append_all();
}

SCENARIO(late) {
  for (int i = 0; i < SIZE * SIZE; i++)
    sink += i;
  append_all();
}

SCENARIO(two_callers) {
  for (int i = 0; i < size; i++) {
    numbers[i] = i;
    sink += sum(numbers, i);
    sink += sum(numbers, size / 2);
  }
}

static void *run_thread(void *unused) {
  append_all();
  return unused;
}

SCENARIO(in_thread) {
  pthread_t thread;
  pthread_create(&thread, NULL, run_thread, NULL);
  pthread_join(thread, NULL);
}

SCENARIO(in_child) {
  pid_t child = fork();
  if (child == 0) {
    append_all();
    _exit(0);
  }
  wait_status(child);
}

SCENARIO(constant) {
  for (int i = 0; i < size; i++) {
    numbers[0] = i;
    sink += sum(numbers, size);
  }
}

SCENARIO(zeroed) {
  append_all();
  quern_zero();
  constant();
}

SCENARIO(warmed_up) {
  append_all();
  quern_zero();
  append_all();
}

KEEP static const Node *look_up(const Node *node, const char *name) {
  while (node && strcmp(node->name, name) != 0)
    node = node->next;
  return node;
}

SCENARIO(names) {
  for (int i = 0; i < NAME_COUNT; i++) {
    snprintf(nodes[i].name, sizeof nodes[i].name, "%d", i);
    nodes[i].next = &nodes[i + 1];
  }
  for (int i = 0; i < size; i++)
    sink += look_up(nodes, nodes[i * 7 % NAME_COUNT].name) != NULL;
}

SCENARIO(triangle) {
  numbers[0] = 1;
  for (size_t row = 0; row < (size_t)size; row++)
    sink += sum(&numbers[row * SIZE], (int)row);
}

SCENARIO(pairs) {
  numbers[0] = size;
  for (int i = 0, count = size; i < count; i++) {
    long near = 0;
    for (int j = 0; j < i; j++)
      near += (numbers[i] - numbers[j]) * (numbers[i] - numbers[j]) < count;
    sink += near;
  }
}

SCENARIO(distances) {
  numbers[0] = 1;
  long total = 0;
  for (int count = size, i = 0; i < count; i++)
    for (int j = 0; j < i; j++)
      total += abs(numbers[i] - numbers[j]);
  sink = total;
}

static void append_word(const char *word) {
  strcat(text, word); // NOLINT: there is room
  strcat(text, ",");  // NOLINT
}

SCENARIO(joined) {
  char word[sizeof "-2147483648"];
  for (int i = 0; i < 4 * SIZE; i++) {
    snprintf(word, sizeof word, "%d", i * i);
    append_word(word);
  }
}

KEEP static int length(const Node *node) {
  int count = 0;
  for (; node; node = node->next)
    count++;
  return count;
}

SCENARIO(measured_list) {
  Node *first = NULL;
  for (Node *node = nodes; length(first) < size; first = node++)
    node->next = first;
}

SCENARIO(doubling) {
  for (int count = 16; count < 20 * size; count *= 2) {
    for (int i = 0; i < 40; i++) {
      numbers[0] = i;
      sink += sum(numbers, count);
    }
  }
}

SCENARIO(window) {
  for (int i = 0; i < 5 * size; i++) {
    int width = i < 300 ? i : 300;
    numbers[i] = i;
    sink += sum(&numbers[i - width], width);
  }
}

SCENARIO(lines) {
  for (size_t i = 0; i < sizeof text; i += SIZE)
    text[i] = '\n';
  for (const char *at = text, *end = text + (size_t)size * SIZE; at < end; at++, sink++)
    while (at < end && *at != '\n')
      at++;
}

SCENARIO(checked_sum) {
  numbers[0] = 1;
  for (int round = 2, count = size; round < count; round++) {
    long total = 0;
    for (int i = 0; i < count; i++) {
      if (numbers[i] == round)
        abort();
      total += numbers[i];
    }
    sink += total;
  }
}

SCENARIO(refills) {
  int fd = open("/dev/zero", O_RDONLY);
  for (ssize_t count, total = 0; total < 500 * SIZE && (count = read(fd, text, SIZE)) > 0;
       total += count) {
    ssize_t at = 0;
    text[SIZE - 1] = 'x';
    while (at < count && text[at] != 'x')
      at++;
    sink += at;
  }
}

SCENARIO(automaton) {
  numbers[0] = size;
  numbers[SIZE] = size;
  for (int round = 0, count = size; round < count; round++) {
    int state = round % 2, at = 0;
    text[round] = 0;
    while (at < count && state != round + SIZE + 1)
      state = numbers[state + text[at++]];
    sink += at;
  }
}

SCENARIO(events) {
  int fd = eventfd(0, 0);
  for (eventfd_t value = 0, i = 0; i < 2 * (eventfd_t)SIZE; i++) {
    eventfd_write(fd, 1);
    eventfd_read(fd, &value);
  }
}

SCENARIO(flushes) {
  FILE *file = fopen("/dev/null", "w");
  for (int i = 0; file && i < 2 * SIZE; i++) {
    fputs("seven.\n", file);
    fflush(file);
  }
}
