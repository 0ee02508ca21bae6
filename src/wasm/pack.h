// A profile as the one-file report carries it. Writer and reader always come from one build, so
// this layout may change freely. Integers are those of a .quern file; a text is its size, then
// its bytes. In order:
//
//   the title
//   strings: their count, and each as a text
//   each table of the schema: its row count, then column after column, as differences from the
//     row before; then any values, event after event, likewise
//   the disassembly, as a text that holds the count of shapes and then four texts:
//     for each shape, the size of its instructions and its text
//     for each function, how many bytes it has in each of the two streams that follow
//     shape ids, from 1
//     numbers
//   for a comparison the base's title, or else an empty text; the count of its functions' calls,
//     and each
//
// A shape is an instruction's text with a mark in place of each number. Shapes are few, and
// their ids and numbers compress better apart than mixed.
#pragma once

enum { SHAPE_MOVE = 0 }; // No instruction: its number is added to the address.

typedef enum {
  MARK_NUMBER = 1,
  MARK_NEAR_TARGET, // A branch's target, less the branch's own address.
  MARK_FAR_TARGET,  // As it is, since calls go to the same few places from everywhere.
  MARK_FROM_HERE,   // A displacement from the instruction, plus its address, for the same reason.
} Mark;
