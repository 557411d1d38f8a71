// A Vulkan driver that passes everything to Mesa's software one, and fails when a file in the current folder says so.
//   lose     the next submission finds the device lost, and removes the file
//   refuse   no device can be opened

#include <dlfcn.h>
#include <string.h>
#include <unistd.h>

enum { INITIALIZATION_FAILED = -3, DEVICE_LOST = -4 };

typedef void *(*Lookup)(void *, const char *);
static Lookup real_device_lookup;
static int (*real_create_device)(void *, void *, void *, void *);
static int (*real_submit)(void *, unsigned, void *, void *);
static int (*real_wait)(void *);

static void *real(const char *name) {
    return dlsym(dlopen("libvulkan_lvp.so", RTLD_NOW), name);
}

static int create_device(void *adapter, void *info, void *allocator, void *device) {
    return access("refuse", F_OK) == 0 ? INITIALIZATION_FAILED : real_create_device(adapter, info, allocator, device);
}

static int submit(void *queue, unsigned count, void *submissions, void *fence) {
    int result = real_submit(queue, count, submissions, fence);
    if (unlink("lose") != 0) {
        return result;
    }
    // A lost device runs nothing more, so its resources may be freed at once.
    real_wait(queue);
    return DEVICE_LOST;
}

static void *device_lookup(void *device, const char *name) {
    void *found = real_device_lookup(device, name);
    if (found && strcmp(name, "vkQueueSubmit") == 0) {
        real_submit = found;
        real_wait = real_device_lookup(device, "vkQueueWaitIdle");
        return submit;
    }
    return found;
}

void *vk_icdGetInstanceProcAddr(void *instance, const char *name) {
    void *found = ((Lookup)real("vk_icdGetInstanceProcAddr"))(instance, name);
    if (found && strcmp(name, "vkCreateDevice") == 0) {
        real_create_device = found;
        return create_device;
    }
    if (found && strcmp(name, "vkGetDeviceProcAddr") == 0) {
        real_device_lookup = found;
        return device_lookup;
    }
    return found;
}

void *vk_icdGetPhysicalDeviceProcAddr(void *instance, const char *name) {
    return ((Lookup)real("vk_icdGetPhysicalDeviceProcAddr"))(instance, name);
}

int vk_icdNegotiateLoaderICDInterfaceVersion(unsigned *version) {
    return ((int (*)(unsigned *))real("vk_icdNegotiateLoaderICDInterfaceVersion"))(version);
}
