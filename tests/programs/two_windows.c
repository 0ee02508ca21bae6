// Draws 3 triangles in one window and 11 in another, 20 times, before it shows either. As loaders
// do, it keeps a function in a variable of the function's name; and it numbers its own queries.
#include "check.h"

#include <GL/glx.h>

enum { FRAME_COUNT = 20, SIZE = 32 };

void (*glBeginQuery)(GLenum, GLuint), (*glEndQuery)(GLenum);
void (*glDrawArraysInstanced)(GLenum, GLint, GLsizei, GLsizei);
extern void vkQueuePresentKHR(void) __attribute__((weak));

static Window open_window(Display *display, XVisualInfo *visual) {
  Window root = DefaultRootWindow(display);
  XSetWindowAttributes attributes = {.colormap =
                                         XCreateColormap(display, root, visual->visual, AllocNone)};
  return XCreateWindow(display, root, 0, 0, SIZE, SIZE, 0, visual->depth, InputOutput,
                       visual->visual, CWColormap | CWBorderPixel, &attributes);
}

static void draw(int count) {
  glBeginQuery(GL_SAMPLES_PASSED, 1);
  while (count--)
    glDrawArraysInstanced(GL_TRIANGLES, 0, 3, 1);
  glEndQuery(GL_SAMPLES_PASSED);
  CHECK(glGetError() == GL_NO_ERROR);
}

#define LOAD(name, suffix)                                                                         \
  ((name) = (__typeof__(name))glXGetProcAddress((const GLubyte *)#name suffix))

int main(void) {
  CHECK(!vkQueuePresentKHR && !glDrawArraysInstanced);
  LOAD(glBeginQuery, "");
  LOAD(glEndQuery, "");
  LOAD(glDrawArraysInstanced, "ARB");
  Display *display = XOpenDisplay(NULL);
  XVisualInfo *visual = glXChooseVisual(display, 0, (int[]){GLX_RGBA, GLX_DOUBLEBUFFER, None});
  Window windows[] = {open_window(display, visual), open_window(display, visual)};
  GLXContext context = glXCreateContext(display, visual, NULL, True);
  for (int frame = 0; frame < FRAME_COUNT; frame++) {
    for (int i = 0; i < 2; i++) {
      glXMakeCurrent(display, windows[i], context);
      if (frame)
        draw(i ? 11 : 3);
    }
    for (int i = 0; i < 2; i++) {
      glXMakeCurrent(display, windows[i], context);
      glXSwapBuffers(display, windows[i]);
    }
  }
  return 0;
}
