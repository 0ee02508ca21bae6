// Tells the translator of an object's variables, and of the functions that have to do with
// allocating, so that it can charge misses to data.
#pragma once
#include "base/map.h"
#include "record/count/objects.h"

// Set `session` and zero the rest.
typedef struct {
  Session *session;
  VEC(ObjectData) described; // By the object of a reply.
  VEC(const char *) names;   // By owner, for variables.
  Arena arena;
} DataSymbols;

// Completes a reply that objects_answer has begun.
void data_symbols_answer(DataSymbols *symbols, Objects *objects, Request *request);

void data_symbols_free(DataSymbols *symbols);

// Whether the translator would find a function of an allocator in it.
bool data_symbols_name_allocator(Binary *binary);
