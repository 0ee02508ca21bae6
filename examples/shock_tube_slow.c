// A gas in a tube of cells, stepped through time by one long function, as simulation codes often
// are. A profile by function says only that `simulate` costs everything; `quern report --by loop`
// points at one of its loops. That one finds the temperature of each cell by halving an interval
// forty times. shock_tube_fast.c is the cure.
//
// Usage: shock_tube_slow [STEPS]
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { CELLS = 1000, NODES = CELLS + 1, HALVINGS = 40, BINS = 10 };

static const double HEAT_CAPACITY = 2.5, RADIATION = 0.02, VISCOSITY = 2.0, COURANT = 0.25;

static double position[NODES], velocity[NODES], force[NODES], node_mass[NODES];
static double mass[CELLS], volume[CELLS], old_volume[CELLS], density[CELLS], energy[CELLS];
static double temperature[CELLS], pressure[CELLS], friction[CELLS], sound_speed[CELLS];

void simulate(int steps) {
  // Dense, hot gas on the left, and thin, cool gas on the right.
  for (int node = 0; node < NODES; node++)
    position[node] = (double)node / CELLS;
  for (int cell = 0; cell < CELLS; cell++) {
    int is_left = cell < CELLS / 2;
    volume[cell] = position[cell + 1] - position[cell];
    density[cell] = is_left ? 1.0 : 0.125;
    temperature[cell] = is_left ? 1.0 : 0.8;
    energy[cell] = HEAT_CAPACITY * temperature[cell] + RADIATION * pow(temperature[cell], 4);
    mass[cell] = density[cell] * volume[cell];
    node_mass[cell] += mass[cell] / 2;
    node_mass[cell + 1] += mass[cell] / 2;
  }

  double time = 0;
  for (int step = 0; step < steps; step++) {
    // The temperature at which gas and radiation together have the cell's energy.
    for (int cell = 0; cell < CELLS; cell++) {
      double low = 0, high = energy[cell] / HEAT_CAPACITY;
      for (int halving = 0; halving < HALVINGS; halving++) {
        double middle = (low + high) / 2, square = middle * middle;
        if (HEAT_CAPACITY * middle + RADIATION * square * square > energy[cell])
          high = middle;
        else
          low = middle;
      }
      temperature[cell] = (low + high) / 2;
    }

    // The equation of state.
    for (int cell = 0; cell < CELLS; cell++) {
      double square = temperature[cell] * temperature[cell];
      pressure[cell] = density[cell] * (temperature[cell] + RADIATION * square * square / 3);
      sound_speed[cell] = sqrt(1.4 * pressure[cell] / density[cell]);
    }

    // Friction spreads a shock over a few cells.
    for (int cell = 0; cell < CELLS; cell++) {
      double closing = velocity[cell] - velocity[cell + 1];
      friction[cell] = 0;
      if (closing > 0)
        friction[cell] = density[cell] * closing * (VISCOSITY * closing + sound_speed[cell] / 4);
    }

    // No wave may cross a whole cell in one step.
    double interval = 1;
    for (int cell = 0; cell < CELLS; cell++) {
      double crossing = COURANT * volume[cell] / sound_speed[cell];
      if (crossing < interval)
        interval = crossing;
    }

    // Each cell pushes on its two walls.
    for (int node = 0; node < NODES; node++)
      force[node] = 0;
    for (int cell = 0; cell < CELLS; cell++) {
      double push = pressure[cell] + friction[cell];
      force[cell] -= push;
      force[cell + 1] += push;
    }

    // The ends of the tube stay where they are.
    for (int node = 1; node < CELLS; node++)
      velocity[node] += interval * force[node] / node_mass[node];
    for (int node = 0; node < NODES; node++)
      position[node] += interval * velocity[node];

    for (int cell = 0; cell < CELLS; cell++) {
      old_volume[cell] = volume[cell];
      volume[cell] = position[cell + 1] - position[cell];
      density[cell] = mass[cell] / volume[cell];
    }

    // A cell that grows does work.
    for (int cell = 0; cell < CELLS; cell++) {
      double work = (pressure[cell] + friction[cell]) * (volume[cell] - old_volume[cell]);
      energy[cell] -= work / mass[cell];
    }
    time += interval;
  }

  printf("Density along the tube at time %.4f:", time);
  for (int bin = 0; bin < BINS; bin++) {
    double sum = 0;
    for (int cell = bin * (CELLS / BINS); cell < (bin + 1) * (CELLS / BINS); cell++)
      sum += density[cell];
    printf(" %.3f", sum * BINS / CELLS);
  }
  putchar('\n');
}

int main(int argc, char **argv) {
  simulate(argc > 1 ? (int)strtol(argv[1], NULL, 10) : 500);
}
