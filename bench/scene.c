// Draws frames of 1,000 small draw calls with uploads, in blocks, and prints the median frame of
// each block in nanoseconds. It draws a block whenever it reads a line, so that several of it can
// take turns.
#define GL_GLEXT_PROTOTYPES
#include <GL/glx.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { SIZE = 256, DRAW_CALLS = 1000, DRAWS_PER_UPLOAD = 100, BLOCK_FRAMES = 15 };

static long now_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000 + now.tv_nsec;
}

static int compare_times(const void *left, const void *right) {
  long a = *(const long *)left, b = *(const long *)right;
  return (a > b) - (a < b);
}

static Window open_window(Display *display) {
  XVisualInfo *visual = glXChooseVisual(display, 0, (int[]){GLX_RGBA, GLX_DOUBLEBUFFER, None});
  Window root = DefaultRootWindow(display);
  XSetWindowAttributes attributes = {.colormap =
                                         XCreateColormap(display, root, visual->visual, AllocNone)};
  Window window = XCreateWindow(display, root, 0, 0, SIZE, SIZE, 0, visual->depth, InputOutput,
                                visual->visual, CWColormap | CWBorderPixel, &attributes);
  glXMakeCurrent(display, window, glXCreateContext(display, visual, NULL, True));
  return window;
}

static void draw(void) {
  static float corners[DRAWS_PER_UPLOAD][6];
  glClear(GL_COLOR_BUFFER_BIT);
  for (int call = 0; call < DRAW_CALLS; call += DRAWS_PER_UPLOAD) {
    for (int i = 0; i < DRAWS_PER_UPLOAD; i++)
      for (int k = 0; k < 6; k++)
        corners[i][k] =
            (float)((k % 2 ? call + i : (call + i) * 37) % 900 + (k / 2 == k % 2 + 1) * 100) / 500 -
            1;
    glBufferData(GL_ARRAY_BUFFER, sizeof corners, corners, GL_STREAM_DRAW);
    for (int i = 0; i < DRAWS_PER_UPLOAD; i++)
      glDrawArrays(GL_TRIANGLES, 3 * i, 3);
  }
}

int main(void) {
  Display *display = XOpenDisplay(NULL);
  Window window = open_window(display);
  GLuint buffer;
  glGenBuffers(1, &buffer);
  glBindBuffer(GL_ARRAY_BUFFER, buffer);
  glEnableClientState(GL_VERTEX_ARRAY);
  glVertexPointer(2, GL_FLOAT, 0, NULL);
  while (getchar() != EOF) {
    long times_ns[BLOCK_FRAMES];
    for (int frame = 0; frame < BLOCK_FRAMES; frame++) {
      long start_ns = now_ns();
      draw();
      glXSwapBuffers(display, window);
      times_ns[frame] = now_ns() - start_ns;
    }
    qsort(times_ns, BLOCK_FRAMES, sizeof *times_ns, compare_times);
    printf("%ld\n", times_ns[BLOCK_FRAMES / 2]);
    fflush(stdout);
  }
}
