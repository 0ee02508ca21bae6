// The functions of OpenGL, GLX, EGL and Vulkan that the agent stands in front of. All their
// arguments are integers or pointers, so each is passed on as so many words. A name of OpenGL
// or GLX also stands for its aliases in extensions, such as glBufferDataARB.
#pragma once
#include <stdint.h>

typedef uintptr_t Word;

typedef enum {
  PRESENT_GLX,
  PRESENT_EGL,
  PRESENT_VULKAN,
  CREATE_SWAPCHAIN,
  LOOK_UP,
  MAKE_CURRENT,
  DESTROY_CONTEXT,
  DESTROY_ALL,
  OPEN_LIST, // What goes into a display list is not yet drawn.
  CLOSE_LIST,
  CLEAR,
  DRAW,
  STALL,
  UPLOAD_BUFFER,
  UPLOAD_COMPRESSED,
  UPLOAD_PIXELS,
  MAP,
  MAP_WHOLE,
  NAME_ONLY, // It is slow at times, and should be seen in stacks.
} Role;

// Positions among the arguments count from 0.
typedef struct {
  const char *name;
  Role role;
  uint8_t name_at;
  uint8_t size_at, dimensions; // A picture's width is followed by its other dimensions.
  uint8_t format_at;           // Its type follows.
  uint8_t data_at;             // If that is null, the call only makes room.
} Hook;

// clang-format off
#define HOOKS(HOOK) \
  HOOK(glXSwapBuffers, PRESENT_GLX) \
  HOOK(glXSwapBuffersMscOML, PRESENT_GLX) \
  HOOK(eglSwapBuffers, PRESENT_EGL) \
  HOOK(eglSwapBuffersWithDamageKHR, PRESENT_EGL) \
  HOOK(eglSwapBuffersWithDamageEXT, PRESENT_EGL) \
  HOOK(vkQueuePresentKHR, PRESENT_VULKAN) \
  HOOK(vkCreateSwapchainKHR, CREATE_SWAPCHAIN) \
  HOOK(glXGetProcAddress, LOOK_UP, .name_at = 0) \
  HOOK(eglGetProcAddress, LOOK_UP, .name_at = 0) \
  HOOK(vkGetInstanceProcAddr, LOOK_UP, .name_at = 1) \
  HOOK(vkGetDeviceProcAddr, LOOK_UP, .name_at = 1) \
  HOOK(glXMakeCurrent, MAKE_CURRENT) \
  HOOK(glXMakeContextCurrent, MAKE_CURRENT) \
  HOOK(eglMakeCurrent, MAKE_CURRENT) \
  HOOK(glXDestroyContext, DESTROY_CONTEXT) \
  HOOK(eglDestroyContext, DESTROY_CONTEXT) \
  HOOK(eglTerminate, DESTROY_ALL) \
  HOOK(glNewList, OPEN_LIST) \
  HOOK(glEndList, CLOSE_LIST) \
  HOOK(glCompileShader, NAME_ONLY) \
  HOOK(glLinkProgram, NAME_ONLY) \
  HOOK(glGenerateMipmap, NAME_ONLY) \
  HOOK(glFlush, NAME_ONLY) \
  HOOK(vkAcquireNextImageKHR, NAME_ONLY) \
  HOOK(vkQueueSubmit, NAME_ONLY) \
  HOOK(vkWaitForFences, NAME_ONLY) \
  HOOK(vkQueueWaitIdle, NAME_ONLY) \
  HOOK(vkDeviceWaitIdle, NAME_ONLY) \
  HOOK(vkCreateGraphicsPipelines, NAME_ONLY) \
  HOOK(glClear, CLEAR) \
  HOOK(glBegin, DRAW) \
  HOOK(glCallList, DRAW) \
  HOOK(glCallLists, DRAW) \
  HOOK(glDrawArrays, DRAW) \
  HOOK(glDrawArraysInstanced, DRAW) \
  HOOK(glDrawArraysInstancedBaseInstance, DRAW) \
  HOOK(glDrawArraysIndirect, DRAW) \
  HOOK(glDrawElements, DRAW) \
  HOOK(glDrawElementsBaseVertex, DRAW) \
  HOOK(glDrawElementsInstanced, DRAW) \
  HOOK(glDrawElementsInstancedBaseVertex, DRAW) \
  HOOK(glDrawElementsInstancedBaseInstance, DRAW) \
  HOOK(glDrawElementsInstancedBaseVertexBaseInstance, DRAW) \
  HOOK(glDrawElementsIndirect, DRAW) \
  HOOK(glDrawPixels, DRAW) \
  HOOK(glDrawRangeElements, DRAW) \
  HOOK(glDrawRangeElementsBaseVertex, DRAW) \
  HOOK(glDrawTransformFeedback, DRAW) \
  HOOK(glDrawTransformFeedbackInstanced, DRAW) \
  HOOK(glDrawTransformFeedbackStream, DRAW) \
  HOOK(glDrawTransformFeedbackStreamInstanced, DRAW) \
  HOOK(glMultiDrawArrays, DRAW) \
  HOOK(glMultiDrawArraysIndirect, DRAW) \
  HOOK(glMultiDrawArraysIndirectCount, DRAW) \
  HOOK(glMultiDrawElements, DRAW) \
  HOOK(glMultiDrawElementsBaseVertex, DRAW) \
  HOOK(glMultiDrawElementsIndirect, DRAW) \
  HOOK(glMultiDrawElementsIndirectCount, DRAW) \
  HOOK(glFinish, STALL) \
  HOOK(glReadPixels, STALL) \
  HOOK(glReadnPixels, STALL) \
  HOOK(glGetTexImage, STALL) \
  HOOK(glGetTextureImage, STALL) \
  HOOK(glGetBufferSubData, STALL) \
  HOOK(glGetNamedBufferSubData, STALL) \
  HOOK(glClientWaitSync, STALL) \
  HOOK(glBufferData, UPLOAD_BUFFER, .size_at = 1, .data_at = 2) \
  HOOK(glBufferStorage, UPLOAD_BUFFER, .size_at = 1, .data_at = 2) \
  HOOK(glNamedBufferData, UPLOAD_BUFFER, .size_at = 1, .data_at = 2) \
  HOOK(glNamedBufferStorage, UPLOAD_BUFFER, .size_at = 1, .data_at = 2) \
  HOOK(glBufferSubData, UPLOAD_BUFFER, .size_at = 2) \
  HOOK(glNamedBufferSubData, UPLOAD_BUFFER, .size_at = 2) \
  HOOK(glCompressedTexImage2D, UPLOAD_COMPRESSED, .size_at = 6, .data_at = 7) \
  HOOK(glCompressedTexImage3D, UPLOAD_COMPRESSED, .size_at = 7, .data_at = 8) \
  HOOK(glCompressedTexSubImage2D, UPLOAD_COMPRESSED, .size_at = 7) \
  HOOK(glCompressedTexSubImage3D, UPLOAD_COMPRESSED, .size_at = 9) \
  HOOK(glCompressedTextureSubImage2D, UPLOAD_COMPRESSED, .size_at = 7) \
  HOOK(glTexImage1D, UPLOAD_PIXELS, .size_at = 3, .dimensions = 1, .format_at = 5, .data_at = 7) \
  HOOK(glTexImage2D, UPLOAD_PIXELS, .size_at = 3, .dimensions = 2, .format_at = 6, .data_at = 8) \
  HOOK(glTexImage3D, UPLOAD_PIXELS, .size_at = 3, .dimensions = 3, .format_at = 7, .data_at = 9) \
  HOOK(glTexSubImage1D, UPLOAD_PIXELS, .size_at = 3, .dimensions = 1, .format_at = 4) \
  HOOK(glTexSubImage2D, UPLOAD_PIXELS, .size_at = 4, .dimensions = 2, .format_at = 6) \
  HOOK(glTexSubImage3D, UPLOAD_PIXELS, .size_at = 5, .dimensions = 3, .format_at = 8) \
  HOOK(glTextureSubImage2D, UPLOAD_PIXELS, .size_at = 4, .dimensions = 2, .format_at = 6) \
  HOOK(glTextureSubImage3D, UPLOAD_PIXELS, .size_at = 5, .dimensions = 3, .format_at = 8) \
  HOOK(glMapBuffer, MAP_WHOLE) \
  HOOK(glMapNamedBuffer, MAP_WHOLE) \
  HOOK(glMapBufferRange, MAP, .size_at = 2) \
  HOOK(glMapNamedBufferRange, MAP, .size_at = 2)
// clang-format on
