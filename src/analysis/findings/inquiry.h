// What the framework keeps while the rules run.
#pragma once
#include "analysis/findings/own_place.h"
#include "analysis/findings/rule.h"

// A part this great is not marked as an estimate: lazy binding alone takes the rest.
#define NEARLY_ALL 0.99

typedef struct {
  Finding finding;
  const Rule *rule;
  size_t precedence;
} Candidate;

typedef struct InquiryState {
  OwnPlaces own;
  double total;
  size_t rule_index; // Into RULES, of the one that is running.
  VEC(Candidate) candidates;
  const struct Regions *regions; // These are made when they are first wanted.
  const uint8_t *routines;
  const struct Activity *activity;
  const struct Job *job;
} InquiryState;

// In order of precedence.
extern const Rule *const RULES[];
extern const size_t RULE_COUNT;
