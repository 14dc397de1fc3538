"""Generates Vulkan Profiles files, with core or extension structure names."""

import json
from typing import Any

COMPUTE = "VK_SHADER_STAGE_COMPUTE_BIT"
OPERATIONS = [f"VK_SUBGROUP_FEATURE_{name}_BIT" for name in ("BASIC", "ARITHMETIC", "SHUFFLE")]

# Maps each member to its default value, its core structure and its extension's structure.
_FEATURES = {
    "shaderInt16": (True, "Features", "Features"),
    "shaderInt64": (True, "Features", "Features"),
    "shaderFloat64": (False, "Features", "Features"),
    "storageBuffer16BitAccess": (True, "Vulkan11Features", "16BitStorageFeaturesKHR"),
    "storageBuffer8BitAccess": (True, "Vulkan12Features", "8BitStorageFeaturesKHR"),
    "shaderFloat16": (True, "Vulkan12Features", "Float16Int8FeaturesKHR"),
    "shaderInt8": (True, "Vulkan12Features", "Float16Int8FeaturesKHR"),
    "scalarBlockLayout": (True, "Vulkan12Features", "ScalarBlockLayoutFeaturesEXT"),
    "timelineSemaphore": (True, "Vulkan12Features", "TimelineSemaphoreFeaturesKHR"),
    "synchronization2": (True, "Vulkan13Features", "Synchronization2FeaturesKHR"),
    "subgroupSizeControl": (True, "Vulkan13Features", "SubgroupSizeControlFeaturesEXT"),
    "shaderIntegerDotProduct": (True, "Vulkan13Features", "ShaderIntegerDotProductFeaturesKHR"),
    "cooperativeMatrix": (False, "CooperativeMatrixFeaturesKHR", "CooperativeMatrixFeaturesKHR"),
}
_PROPERTIES = {
    "vendorID": (0x1234, "Properties", "Properties"),
    "deviceName": ("Example GPU", "Properties", "Properties"),
    "subgroupSize": (32, "Vulkan11Properties", "SubgroupProperties"),
    "subgroupSupportedStages": ([COMPUTE], "Vulkan11Properties", "SubgroupProperties"),
    "subgroupSupportedOperations": (OPERATIONS, "Vulkan11Properties", "SubgroupProperties"),
    "minSubgroupSize": (16, "Vulkan13Properties", "SubgroupSizeControlPropertiesEXT"),
    "maxSubgroupSize": (32, "Vulkan13Properties", "SubgroupSizeControlPropertiesEXT"),
    "requiredSubgroupSizeStages": (
        [COMPUTE],
        "Vulkan13Properties",
        "SubgroupSizeControlPropertiesEXT",
    ),
}
_LIMITS = {
    "maxComputeSharedMemorySize": 49152,
    "maxComputeWorkGroupInvocations": 1024,
    "maxComputeWorkGroupSize": [1024, 1024, 64],
    "maxComputeWorkGroupCount": [4294967295, 65535, 65535],
}


def make_report(*, extensions: bool = False, version: str = "1.3.280", **overrides: Any) -> str:
    """Returns the JSON of one GPU. `overrides` replace members; None omits a member."""

    def make_structures(members: dict[str, Any]) -> dict[str, Any]:
        result: dict[str, Any] = {}
        for name, (default, core, extension) in members.items():
            member_name = name.replace("subgroupSupported", "supported") if extensions else name
            structure = result.setdefault(
                f"VkPhysicalDevice{extension if extensions else core}", {}
            )
            if overrides.get(name, default) is not None:
                structure[member_name] = overrides.get(name, default)
        return result

    properties = make_structures(_PROPERTIES)
    limits = {name: overrides.get(name, default) for name, default in _LIMITS.items()}
    properties["VkPhysicalDeviceProperties"]["limits"] = {
        name: limit for name, limit in limits.items() if limit is not None
    }
    queue = {"queueFlags": overrides.get("queueFlags", ["VK_QUEUE_COMPUTE_BIT"])}
    capability = {
        "features": make_structures(_FEATURES),
        "properties": properties,
        "queueFamiliesProperties": [{"VkQueueFamilyProperties": queue}],
    }
    profile = {"api-version": version, "capabilities": ["device"]}
    return json.dumps(
        {"capabilities": {"device": capability}, "profiles": {"VP_EXAMPLE": profile}}, indent=1
    )
