// Draws 40 frames through GLX, or with the argument "egl" through EGL. Each has 7 draw calls, two
// of them by the names of extensions, and uploads 1,000 + 2,048 bytes; each tenth also has 2
// stalls. With LOOKS_UP it links to neither library. It fails if OpenGL reports an error, or its
// own timer query does not work.
#define GL_GLEXT_PROTOTYPES
#include "check.h"
#include "hitches.h"

#include <EGL/egl.h>
#include <GL/glx.h>
#include <dlfcn.h>
#include <string.h>

enum { FRAME_COUNT = 40, SIZE = 64 };

static int uses_egl;

#ifdef LOOKS_UP
static void *find(const char *name) {
  void *library = dlopen(uses_egl ? "libEGL.so.1" : "libGL.so.1", RTLD_LAZY);
  void *(*look_up)(const char *) =
      dlsym(library, uses_egl ? "eglGetProcAddress" : "glXGetProcAddressARB");
  int is_of_window_system = name[0] == 'e' || name[2] == 'X';
  return is_of_window_system ? dlsym(library, name) : look_up(name);
}
#define CALL(name) ((__typeof__(&(name)))find(#name))
#else
#define CALL(name) (name)
#endif

static Display *display;
static Window window;
static EGLDisplay egl_display;
static EGLSurface egl_surface;

static void open_glx(void) {
  XVisualInfo *visual =
      CALL(glXChooseVisual)(display, 0, (int[]){GLX_RGBA, GLX_DOUBLEBUFFER, None});
  Window root = DefaultRootWindow(display);
  XSetWindowAttributes attributes = {.colormap =
                                         XCreateColormap(display, root, visual->visual, AllocNone)};
  window = XCreateWindow(display, root, 0, 0, SIZE, SIZE, 0, visual->depth, InputOutput,
                         visual->visual, CWColormap | CWBorderPixel, &attributes);
  XMapWindow(display, window);
  CALL(glXMakeCurrent)(display, window, CALL(glXCreateContext)(display, visual, NULL, True));
}

static void open_egl(void) {
  EGLConfig config;
  EGLint count;
  window = XCreateSimpleWindow(display, DefaultRootWindow(display), 0, 0, SIZE, SIZE, 0, 0, 0);
  XMapWindow(display, window);
  egl_display = CALL(eglGetDisplay)(display);
  CALL(eglInitialize)(egl_display, NULL, NULL);
  CALL(eglBindAPI)(EGL_OPENGL_API);
  CALL(eglChooseConfig)
  (egl_display, (EGLint[]){EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT, EGL_NONE}, &config, 1, &count);
  egl_surface = CALL(eglCreateWindowSurface)(egl_display, config, window, NULL);
  EGLContext context = CALL(eglCreateContext)(egl_display, config, EGL_NO_CONTEXT, NULL);
  CALL(eglMakeCurrent)(egl_display, egl_surface, egl_surface, context);
}

static void draw(int frame) {
  static const float corners[250] = {-1, -1, 1, -1, 0, 1};
  static char pixels[32 * 16 * 4];
  CALL(glClear)(GL_COLOR_BUFFER_BIT);
  CALL(glBufferData)(GL_ARRAY_BUFFER, sizeof corners, NULL, GL_STREAM_DRAW);
  CALL(glBufferSubData)(GL_ARRAY_BUFFER, 0, sizeof corners, corners);
  CALL(glTexImage2D)(GL_TEXTURE_2D, 0, GL_RGBA, 32, 16, 0, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
  CALL(glVertexPointer)(2, GL_FLOAT, 0, NULL);
  for (int i = 0; i < 5; i++)
    CALL(glDrawArrays)(GL_TRIANGLES, 0, 3);
  CALL(glDrawArraysEXT)(GL_TRIANGLES, 0, 3);
  CALL(glDrawArraysInstancedARB)(GL_TRIANGLES, 0, 3, 1);
  if (frame % 10)
    return;
  unsigned char middle[4] = {0};
  CALL(glFinish)();
  CALL(glReadPixels)(SIZE / 2, SIZE / 2, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, middle);
  CHECK(middle[0] == 255);
}

int main(int argc, char **argv) {
#ifdef LOOKS_UP
  CHECK(!dlsym(RTLD_DEFAULT, "glXSwapBuffers"));
#endif
  CHECK(dlsym(RTLD_NEXT, "puts") == (void *)puts);
  uses_egl = argc > 1 && !strcmp(argv[1], "egl");
  display = XOpenDisplay(NULL);
  CHECK(display);
  (uses_egl ? open_egl : open_glx)();
  GLuint buffer, query, is_ready = 0;
  CALL(glGenBuffers)(1, &buffer);
  CALL(glGenQueries)(1, &query);
  CALL(glBindBuffer)(GL_ARRAY_BUFFER, buffer);
  CALL(glEnableClientState)(GL_VERTEX_ARRAY);
  for (int frame = 1; frame <= FRAME_COUNT; frame++) {
    update(frame);
    CALL(glBeginQuery)(GL_TIME_ELAPSED, query);
    draw(frame);
    CALL(glEndQuery)(GL_TIME_ELAPSED);
    if (uses_egl)
      CALL(eglSwapBuffers)(egl_display, egl_surface);
    else
      CALL(glXSwapBuffers)(display, window);
    CHECK(CALL(glGetError)() == GL_NO_ERROR);
  }
  CALL(glFinish)();
  CALL(glGetQueryObjectuiv)(query, GL_QUERY_RESULT_AVAILABLE, &is_ready);
  CHECK(is_ready);
  return 0;
}
