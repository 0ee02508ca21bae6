// Presents 40 frames through Vulkan, with a new swapchain half way. It finds every function at run
// time, as volk does.
#define VK_USE_PLATFORM_XLIB_KHR
#include "check.h"
#include "hitches.h"

#include <dlfcn.h>
#include <vulkan/vulkan.h>

enum { FRAME_COUNT = 40, SIZE = 64 };

static PFN_vkGetInstanceProcAddr find_in_instance;
static VkInstance instance;
static VkDevice device;

#define OF_INSTANCE(name) ((PFN_##name)find_in_instance(instance, #name))
#define OF_DEVICE(name) ((PFN_##name)OF_INSTANCE(vkGetDeviceProcAddr)(device, #name))

static VkSurfaceKHR open_surface(void) {
  const char *extensions[] = {"VK_KHR_surface", "VK_KHR_xlib_surface"};
  VkInstanceCreateInfo wish = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .enabledExtensionCount = 2,
                               .ppEnabledExtensionNames = extensions};
  CHECK(OF_INSTANCE(vkCreateInstance)(&wish, NULL, &instance) == VK_SUCCESS);
  Display *display = XOpenDisplay(NULL);
  CHECK(display);
  VkXlibSurfaceCreateInfoKHR place = {
      VK_STRUCTURE_TYPE_XLIB_SURFACE_CREATE_INFO_KHR, .dpy = display,
      .window =
          XCreateSimpleWindow(display, DefaultRootWindow(display), 0, 0, SIZE, SIZE, 0, 0, 0)};
  XMapWindow(display, place.window);
  VkSurfaceKHR surface;
  CHECK(OF_INSTANCE(vkCreateXlibSurfaceKHR)(instance, &place, NULL, &surface) == VK_SUCCESS);
  return surface;
}

static VkQueue open_queue(void) {
  VkPhysicalDevice physical;
  CHECK(OF_INSTANCE(vkEnumeratePhysicalDevices)(instance, &(uint32_t){1}, &physical) >= 0);
  VkDeviceQueueCreateInfo queues = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1,
                                    .pQueuePriorities = &(float){1}};
  VkDeviceCreateInfo wish = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, .queueCreateInfoCount = 1,
                             .pQueueCreateInfos = &queues, .enabledExtensionCount = 1,
                             .ppEnabledExtensionNames = (const char *[]){"VK_KHR_swapchain"}};
  CHECK(OF_INSTANCE(vkCreateDevice)(physical, &wish, NULL, &device) == VK_SUCCESS);
  VkQueue queue;
  OF_DEVICE(vkGetDeviceQueue)(device, 0, 0, &queue);
  return queue;
}

static VkSwapchainKHR make_swapchain(VkSurfaceKHR surface, VkSwapchainKHR old) {
  VkSwapchainCreateInfoKHR wish = {VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
                                   .surface = surface,
                                   .minImageCount = 3,
                                   .imageFormat = VK_FORMAT_B8G8R8A8_UNORM,
                                   .imageExtent = {SIZE, SIZE},
                                   .imageArrayLayers = 1,
                                   .imageUsage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
                                   .preTransform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
                                   .compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
                                   .presentMode = VK_PRESENT_MODE_FIFO_KHR,
                                   .oldSwapchain = old};
  VkSwapchainKHR swapchain;
  CHECK(OF_DEVICE(vkCreateSwapchainKHR)(device, &wish, NULL, &swapchain) == VK_SUCCESS);
  return swapchain;
}

int main(void) {
  find_in_instance = dlsym(dlopen("libvulkan.so.1", RTLD_NOW), "vkGetInstanceProcAddr");
  VkSurfaceKHR surface = open_surface();
  VkQueue queue = open_queue();
  VkSwapchainKHR swapchain = VK_NULL_HANDLE;
  VkFence fence;
  OF_DEVICE(vkCreateFence)
  (device, &(VkFenceCreateInfo){.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO}, NULL, &fence);
  for (int frame = 1; frame <= FRAME_COUNT; frame++) {
    uint32_t image;
    if (frame == 1 || frame == FRAME_COUNT / 2)
      swapchain = make_swapchain(surface, swapchain);
    update(frame);
    OF_DEVICE(vkAcquireNextImageKHR)(device, swapchain, UINT64_MAX, VK_NULL_HANDLE, fence, &image);
    OF_DEVICE(vkWaitForFences)(device, 1, &fence, VK_TRUE, UINT64_MAX);
    OF_DEVICE(vkResetFences)(device, 1, &fence);
    VkPresentInfoKHR shown = {VK_STRUCTURE_TYPE_PRESENT_INFO_KHR, .swapchainCount = 1,
                              .pSwapchains = &swapchain, .pImageIndices = &image};
    CHECK(OF_DEVICE(vkQueuePresentKHR)(queue, &shown) >= 0);
  }
}
