#cpu = #hal<device.alias<"vmvx"[0x1], {"a\22" = [1, #cpu], b}>> // "
module attributes {hal.device.targets = {a = [#cpu]}, hal.device.default = "a"} {
  util.global private @b = #hal.device.select<[#hal.device.fallback<@a>,
    #hal.device.alias<"vulkan", {c = #hal.device.alias<"vmvx">}> : !hal.device]> : !hal.device
  "util.global"() <{sym_name = "c", type = !hal.device}> {x = #hal.device.promise<@"b">} : () -> ()
}
