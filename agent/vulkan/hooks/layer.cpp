// The layer as the loader sees it: instances, devices, and the lookup of hooks. It wraps no handle,
// so whatever it does not hook reaches the driver untouched.
#include <dlfcn.h>

#include "vulkan/hooks/device_setup.h"
#include "vulkan/hooks/hook.h"
#include "vulkan/queue/present.h"

namespace framescope::vulkan {
namespace {

constexpr VkLayerProperties kLayer{"VK_LAYER_FRAMESCOPE_profiler", VK_HEADER_VERSION_COMPLETE, 1,
                                   "Records frames for Framescope"};

/// Finds an instance's or a device's state with no lock. The loader gives all the dispatchable
/// handles of each the same first word.
template <class T>
class Dispatchables {
 public:
  void add(const void* handle, T* value) {
    const std::lock_guard lock(mutex_);
    Entry* entry = with_key(nullptr);
    if (entry == nullptr) first_ = entry = new Entry{.next = first_};
    entry->value = value;
    entry->key = key(handle);
  }
  T& find(const void* handle) const { return *with_key(key(handle))->value; }
  void remove(const void* handle) {
    const std::lock_guard lock(mutex_);
    with_key(key(handle))->key = nullptr;
  }

 private:
  /// Never freed, but used again.
  struct Entry {
    std::atomic<const void*> key;
    T* value;
    Entry* next;
  };

  static const void* key(const void* handle) { return *static_cast<const void* const*>(handle); }
  Entry* with_key(const void* wanted) const {
    Entry* entry = first_;
    while (entry != nullptr && entry->key != wanted) entry = entry->next;
    return entry;
  }

  std::mutex mutex_;
  std::atomic<Entry*> first_ = nullptr;
};

constinit Dispatchables<Instance> instances;
constinit Dispatchables<Device> devices;
constinit std::atomic<bool> negotiated = false;

/// One of the loader's own structs in a create info's chain.
template <class Info>
Info* loader_info(const void* chain, VkStructureType type, VkLayerFunction function) {
  const Info* info = find_in_chain<Info>(chain, type);
  while (info != nullptr && info->function != function)
    info = find_in_chain<Info>(info->pNext, type);
  return const_cast<Info*>(info);
}

/// Whether this is Mesa's OpenGL driver for Vulkan, under a program whose OpenGL is recorded. Its
/// frames would be there twice, and it presents on its own account, as when the screen is read.
bool serves_recorded_opengl(const VkApplicationInfo& program) {
  if (program.pEngineName == nullptr || std::string_view(program.pEngineName) != "mesa zink")
    return false;
  void* interposer = dlopen("libframescope-gl.so", RTLD_LAZY | RTLD_NOLOAD);
  if (interposer != nullptr) dlclose(interposer);
  return interposer != nullptr;
}

VKAPI_ATTR VkResult VKAPI_CALL CreateInstance(const VkInstanceCreateInfo* info,
                                              const VkAllocationCallbacks* allocator,
                                              VkInstance* made) {
  auto* chain = loader_info<VkLayerInstanceCreateInfo>(
      info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO, VK_LAYER_LINK_INFO);
  if (chain == nullptr) return VK_ERROR_INITIALIZATION_FAILED;
  // Android's loader negotiates nothing, and its links end before the third member.
  const VkLayerInstanceLink* given = chain->u.pLayerInfo;
  const VkLayerInstanceLink link{given->pNext, given->pfnNextGetInstanceProcAddr,
                                 negotiated ? given->pfnNextGetPhysicalDeviceProcAddr : nullptr};
  chain->u.pLayerInfo = link.pNext;

  std::unique_ptr<Instance> instance;
  std::vector<const char*> extensions;
  if (!guarded([&] {
        instance = std::make_unique<Instance>();
        if (info->pApplicationInfo != nullptr) {
          instance->api_version = std::max(info->pApplicationInfo->apiVersion, VK_API_VERSION_1_0);
          instance->recorded = !serves_recorded_opengl(*info->pApplicationInfo);
        }
        // Calibrated timestamps and memory budgets need it. The loader has it, whatever the driver.
        constexpr std::string_view kNeeded = VK_KHR_GET_PHYSICAL_DEVICE_PROPERTIES_2_EXTENSION_NAME;
        extensions.assign(info->ppEnabledExtensionNames,
                          info->ppEnabledExtensionNames + info->enabledExtensionCount);
        if (std::count(extensions.begin(), extensions.end(), kNeeded) == 0)
          extensions.push_back(kNeeded.data());
      })) {
    return VK_ERROR_OUT_OF_HOST_MEMORY;
  }
  VkInstanceCreateInfo sent = *info;
  sent.enabledExtensionCount = static_cast<std::uint32_t>(extensions.size());
  sent.ppEnabledExtensionNames = extensions.data();
  const auto create = reinterpret_cast<PFN_vkCreateInstance>(
      link.pfnNextGetInstanceProcAddr(nullptr, "vkCreateInstance"));
  const VkResult result = create(&sent, allocator, made);
  if (result != VK_SUCCESS) return result;

  instance->handle = *made;
  instance->find_physical = link.pfnNextGetPhysicalDeviceProcAddr;
  if (!guarded([&] {
        instance->vk.load(*made, link.pfnNextGetInstanceProcAddr);
        instance->vk.GetInstanceProcAddr = link.pfnNextGetInstanceProcAddr;
        instances.add(*made, instance.get());
      })) {
    reinterpret_cast<PFN_vkDestroyInstance>(
        link.pfnNextGetInstanceProcAddr(*made, "vkDestroyInstance"))(*made, allocator);
    return VK_ERROR_OUT_OF_HOST_MEMORY;
  }
  std::ignore = instance.release();
  return VK_SUCCESS;
}

VKAPI_ATTR void VKAPI_CALL DestroyInstance(VkInstance handle,
                                           const VkAllocationCallbacks* allocator) {
  if (handle == nullptr) return;
  const std::unique_ptr<Instance> instance(&instances.find(handle));
  instances.remove(handle);
  instance->vk.DestroyInstance(handle, allocator);
}

VKAPI_ATTR void VKAPI_CALL DestroySurfaceKHR(VkInstance handle, VkSurfaceKHR surface,
                                             const VkAllocationCallbacks* allocator) {
  forget_surface(surface);
  instances.find(handle).vk.DestroySurfaceKHR(handle, surface, allocator);
}

/// VK_EXT_debug_utils belongs to the instance, and some loaders offer its commands only there.
void load_debug_utils(Device& device) {
  const Instance& instance = *device.instance;
  const auto load = [&]<class Function>(Function& function, const char* name) {
    if (function == nullptr) {
      function = reinterpret_cast<Function>(instance.vk.GetInstanceProcAddr(instance.handle, name));
    }
  };
  load(device.vk.SetDebugUtilsObjectNameEXT, "vkSetDebugUtilsObjectNameEXT");
  load(device.vk.QueueBeginDebugUtilsLabelEXT, "vkQueueBeginDebugUtilsLabelEXT");
  load(device.vk.QueueEndDebugUtilsLabelEXT, "vkQueueEndDebugUtilsLabelEXT");
  load(device.vk.CmdBeginDebugUtilsLabelEXT, "vkCmdBeginDebugUtilsLabelEXT");
  load(device.vk.CmdEndDebugUtilsLabelEXT, "vkCmdEndDebugUtilsLabelEXT");
  load(device.vk.CmdInsertDebugUtilsLabelEXT, "vkCmdInsertDebugUtilsLabelEXT");
}

VKAPI_ATTR VkResult VKAPI_CALL CreateDevice(VkPhysicalDevice physical,
                                            const VkDeviceCreateInfo* info,
                                            const VkAllocationCallbacks* allocator,
                                            VkDevice* made) {
  const auto from_loader = [&](VkLayerFunction function) {
    return loader_info<VkLayerDeviceCreateInfo>(
        info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO, function);
  };
  auto* chain = from_loader(VK_LAYER_LINK_INFO);
  if (chain == nullptr) return VK_ERROR_INITIALIZATION_FAILED;
  const VkLayerDeviceLink link = *chain->u.pLayerInfo;
  chain->u.pLayerInfo = link.pNext;

  Instance& instance = instances.find(physical);
  std::unique_ptr<Device> device;
  std::vector<const char*> extensions;
  if (!guarded([&] {
        device = std::make_unique<Device>();
        device->instance = &instance;
        device->physical = physical;
        if (instance.recorded) device->recording = framescope_shared();
        extensions = plan_device(*device, *info);
      })) {
    return VK_ERROR_OUT_OF_HOST_MEMORY;
  }
  if (const auto* callback = from_loader(VK_LOADER_DATA_CALLBACK)) {
    device->set_loader_data = callback->u.pfnSetDeviceLoaderData;
  }
  VkDeviceCreateInfo sent = *info;
  sent.enabledExtensionCount = static_cast<std::uint32_t>(extensions.size());
  sent.ppEnabledExtensionNames = extensions.data();
  const auto create = reinterpret_cast<PFN_vkCreateDevice>(
      link.pfnNextGetInstanceProcAddr(instance.handle, "vkCreateDevice"));
  const std::int64_t began_at = device->now();
  const VkResult result = create(physical, &sent, allocator, made);
  if (result != VK_SUCCESS) return result;

  device->handle = *made;
  if (!guarded([&] {
        device->vk.load(*made, link.pfnNextGetDeviceProcAddr);
        device->vk.GetDeviceProcAddr = link.pfnNextGetDeviceProcAddr;
        load_debug_utils(*device);
        if (device->recording != nullptr) open_device(*device, *info, began_at);
        devices.add(*made, device.get());
      })) {
    reinterpret_cast<PFN_vkDestroyDevice>(link.pfnNextGetDeviceProcAddr(*made, "vkDestroyDevice"))(
        *made, allocator);
    return VK_ERROR_OUT_OF_HOST_MEMORY;
  }
  std::ignore = device.release();
  return VK_SUCCESS;
}

VKAPI_ATTR void VKAPI_CALL DestroyDevice(VkDevice handle, const VkAllocationCallbacks* allocator) {
  if (handle == nullptr) return;
  std::unique_ptr<Device> device(&devices.find(handle));
  const PFN_vkDestroyDevice destroy = device->vk.DestroyDevice;
  // The program has waited for its own fences, but not for the layer's.
  device->check(device->vk.DeviceWaitIdle(handle), "vkDeviceWaitIdle");
  device.reset();
  devices.remove(handle);
  destroy(handle, allocator);
}

PFN_vkVoidFunction find_hook(std::span<const Hook> hooks, const char* name) {
  for (const Hook& hook : hooks) {
    if (std::strcmp(hook.name, name) == 0) return hook.function;
  }
  return nullptr;
}

PFN_vkVoidFunction find_device_hook(const char* name) {
  for (const auto hooks :
       {command_hooks(), command_buffer_hooks(), descriptor_hooks(), name_hooks(), pipeline_hooks(),
        queue_hooks(), resource_hooks(), swapchain_hooks()}) {
    if (const PFN_vkVoidFunction hook = find_hook(hooks, name)) return hook;
  }
  return nullptr;
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL GetDeviceProcAddr(VkDevice handle, const char* name) {
  static const Hook kOwn[] = {FRAMESCOPE_HOOK(GetDeviceProcAddr), FRAMESCOPE_HOOK(DestroyDevice)};
  if (const PFN_vkVoidFunction hook = find_hook(kOwn, name)) return hook;
  Device& device = devices.find(handle);
  const PFN_vkVoidFunction next = device.vk.GetDeviceProcAddr(handle, name);
  if (next == nullptr || device.recording == nullptr) return next;
  if (const PFN_vkVoidFunction hook = find_device_hook(name)) return hook;
  return std::string_view(name).starts_with("vkCmd") ? unknown_command_hook(device, name, next)
                                                     : next;
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL GetInstanceProcAddr(VkInstance handle, const char* name) {
  static const Hook kOwn[] = {FRAMESCOPE_HOOK(GetInstanceProcAddr), FRAMESCOPE_HOOK(CreateInstance),
                              FRAMESCOPE_HOOK(DestroyInstance),     FRAMESCOPE_HOOK(CreateDevice),
                              FRAMESCOPE_HOOK(GetDeviceProcAddr),   FRAMESCOPE_HOOK(DestroyDevice)};
  static const Hook kOfExtensions[] = {FRAMESCOPE_HOOK(DestroySurfaceKHR)};
  if (const PFN_vkVoidFunction hook = find_hook(kOwn, name)) return hook;
  if (handle == nullptr) return nullptr;
  const PFN_vkVoidFunction next = instances.find(handle).vk.GetInstanceProcAddr(handle, name);
  if (next == nullptr) return nullptr;
  if (const PFN_vkVoidFunction hook = find_hook(kOfExtensions, name)) return hook;
  const PFN_vkVoidFunction hook = find_device_hook(name);
  return hook != nullptr ? hook : next;
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL GetPhysicalDeviceProcAddr(VkInstance handle,
                                                                   const char* name) {
  const PFN_GetPhysicalDeviceProcAddr next = instances.find(handle).find_physical;
  return next != nullptr ? next(handle, name) : nullptr;
}

VkResult list_this_layer(std::uint32_t* count, VkLayerProperties* layers) {
  if (layers != nullptr && *count == 0) return VK_INCOMPLETE;
  if (layers != nullptr) *layers = kLayer;
  *count = 1;
  return VK_SUCCESS;
}

VkResult list_no_extensions(const char* layer, std::uint32_t* count) {
  *count = 0;
  return layer != nullptr && std::strcmp(layer, kLayer.layerName) == 0 ? VK_SUCCESS
                                                                       : VK_ERROR_LAYER_NOT_PRESENT;
}

}  // namespace

Device& device_of(const void* handle) { return devices.find(handle); }

}  // namespace framescope::vulkan

#pragma GCC visibility push(default)
extern "C" {

// vk_layer.h has declared it, hidden.
__attribute__((visibility("default"))) VKAPI_ATTR VkResult VKAPI_CALL
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface* interface) {
  if (interface->loaderLayerInterfaceVersion < 2) return VK_ERROR_INITIALIZATION_FAILED;
  interface->loaderLayerInterfaceVersion = 2;
  framescope::vulkan::negotiated = true;
  interface->pfnGetInstanceProcAddr = framescope::vulkan::GetInstanceProcAddr;
  interface->pfnGetDeviceProcAddr = framescope::vulkan::GetDeviceProcAddr;
  interface->pfnGetPhysicalDeviceProcAddr = framescope::vulkan::GetPhysicalDeviceProcAddr;
  return VK_SUCCESS;
}

// A loader that reads no manifest, as Android's, finds a layer by these.

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL vkGetInstanceProcAddr(VkInstance instance,
                                                               const char* name) {
  return framescope::vulkan::GetInstanceProcAddr(instance, name);
}
VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL vkGetDeviceProcAddr(VkDevice device, const char* name) {
  return framescope::vulkan::GetDeviceProcAddr(device, name);
}
VKAPI_ATTR VkResult VKAPI_CALL vkEnumerateInstanceLayerProperties(std::uint32_t* count,
                                                                  VkLayerProperties* layers) {
  return framescope::vulkan::list_this_layer(count, layers);
}
VKAPI_ATTR VkResult VKAPI_CALL vkEnumerateDeviceLayerProperties(VkPhysicalDevice /*physical*/,
                                                                std::uint32_t* count,
                                                                VkLayerProperties* layers) {
  return framescope::vulkan::list_this_layer(count, layers);
}
VKAPI_ATTR VkResult VKAPI_CALL vkEnumerateInstanceExtensionProperties(
    const char* layer, std::uint32_t* count, VkExtensionProperties* /*extensions*/) {
  return framescope::vulkan::list_no_extensions(layer, count);
}
VKAPI_ATTR VkResult VKAPI_CALL
vkEnumerateDeviceExtensionProperties(VkPhysicalDevice /*physical*/, const char* layer,
                                     std::uint32_t* count, VkExtensionProperties* /*extensions*/) {
  return framescope::vulkan::list_no_extensions(layer, count);
}

}  // extern "C"
#pragma GCC visibility pop
