// The commands. Each takes the arguments from its own name on, and returns the exit status.
#pragma once

int annotate_main(int argc, char **argv);
int callgrind_control_main(int argc, char **argv);
int control_main(int argc, char **argv);
int convert_main(int argc, char **argv);
int count_main(int argc, char **argv);
int diff_main(int argc, char **argv);
int qml_main(int argc, char **argv);
int merge_main(int argc, char **argv);
int gpu_main(int argc, char **argv);
int bench_main(int argc, char **argv);
int scale_main(int argc, char **argv);
int doctor_main(int argc, char **argv);
int heap_main(int argc, char **argv);
int report_main(int argc, char **argv);
int sample_main(int argc, char **argv);
int valgrind_main(int argc, char **argv);
int view_main(int argc, char **argv);
