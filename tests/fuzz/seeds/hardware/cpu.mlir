#e = #hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu = "haswell", cpu_features = "-fma", target_triple = "x86_64"}>
util.global @a = #hal.device.select<[#hal.device.target<"local", {ordinal = 1 : index, s = ["\22"]}, [#e, #e]>]> : !hal.device
