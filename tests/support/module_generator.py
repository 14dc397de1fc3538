"""Random, valid modules for the device passes. A seed always gives the same module."""

import random
from dataclasses import dataclass

DEVICE = "!hal.device"

# Both compilers know these aliases. `local` needs a flag in IREE and a profile in halcfg.
ALIASES = ["local", "vulkan", "cuda"]
BACKENDS = {"local": ["vmvx", "llvm-cpu"], "vulkan": ["vulkan-spirv"], "cuda": ["cuda"]}
NAMES = ["a", "b", "gpu", "Host_1"]


def format_device_types(count: int) -> str:
    return ", ".join([DEVICE] * count)


class DeviceGenerator:
    """Generates modules that declare and promise devices, and options that assign more."""

    def __init__(self, seed: int) -> None:
        self.rng = random.Random(seed)
        self.executables: dict[str, str] = {}

    def draw_boolean(self, probability: float) -> bool:
        return self.rng.random() < probability

    def draw_name(self, names: list[str]) -> str:
        return "unheard-of" if self.draw_boolean(0.005) else self.rng.choice(names)

    def generate_config(self) -> str:
        entries = [f"ordinal = {self.rng.randrange(4)} : index", "queues = 2", 'tag = "x\\22y"']
        selected = self.rng.sample(entries, self.rng.randrange(3))
        return f", {{{', '.join(selected)}}}" if selected or self.draw_boolean(0.1) else ""

    def generate_ordinal(self) -> str:
        return f"[{self.rng.randrange(9)}]" if self.draw_boolean(0.4) else ""

    def generate_executable(self, device: str) -> str:
        """Returns one fixed executable per format, since halcfg rejects two of one format."""
        format_ = self.rng.choice(["f-1", "F.1", "elf_x86_64"]) + device
        backend = self.draw_name(BACKENDS[device])
        text = f'#hal.executable.target<"{backend}", "{format_}"{self.generate_config()}>'
        return self.executables.setdefault(format_, text)

    def generate_target(self) -> str:
        device = self.rng.choice(list(BACKENDS))
        executables = ", ".join(
            self.generate_executable(device) for _ in range(self.rng.randrange(4))
        )
        list_text = f", [{executables}]" if executables else ""
        name = self.draw_name([device])
        # IREE distinguishes an empty configuration from none: see docs/passes.md.
        return f'target<"{name}"{self.generate_config().removesuffix(", {}")}{list_text}>'

    def generate_device(self, declared: list[str], depth: int = 0) -> str:
        kind = self.rng.randrange(5)
        if kind == 0 and depth < 4:
            text = f"select<{self.generate_device_list(declared, depth + 1)}>"
        elif kind == 1 and declared:
            text = f"fallback<@{self.rng.choice(declared)}>"
        elif kind == 2:
            text = f"ordinal<{self.rng.randrange(200)}>"
        elif kind == 3:
            name = self.draw_name(ALIASES)
            text = f'alias<"{name}"{self.generate_ordinal()}{self.generate_config()}>'
        else:
            text = self.generate_target()
        return f"#hal.device.{text} : {DEVICE}"

    def generate_device_list(self, declared: list[str], depth: int = 0) -> str:
        devices = [self.generate_device(declared, depth) for _ in range(self.rng.randint(1, 3))]
        return f"[{', '.join(devices)}]"

    def generate_promise(self, names: list[str]) -> str:
        queues = f", {self.rng.sample(range(64), 3)}" if self.draw_boolean(0.3) else ""
        promise = f"#hal.device.promise<@{self.rng.choice(names)}{queues}>"
        return f"#hal.device.optimal<[{promise}]>" if self.draw_boolean(0.2) else promise

    def generate_function(self, name: str, devices: list[str]) -> str:
        def generate_affinity() -> str:
            has_affinity = devices and self.draw_boolean(0.4)
            return (
                f" {{stream.affinity = {self.generate_promise(devices)}}}" if has_affinity else ""
            )

        dialect = self.rng.choice(["util", "func"])
        visibility = self.rng.choice(["", "private "])
        type_ = self.rng.choice(["tensor<4xf32>", "tensor<*xf32>", "i32"])
        return (
            f"{dialect}.func {visibility}@{name}(%x: {type_}{generate_affinity()}) "
            f"-> ({type_}{generate_affinity()}) {{\n"
            f"  %y = util.optimization_barrier{generate_affinity()} %x : {type_}\n"
            f"  {dialect}.return %y : {type_}\n}}"
        )

    def generate_module(self) -> str:
        declared: list[str] = []
        attributes, body = [], []
        if self.draw_boolean(0.5):
            is_named = self.draw_boolean(0.5)
            count = self.rng.randrange(len(NAMES) + 1)
            keys = sorted(self.rng.sample(NAMES, count))
            entries = []
            for index, key in enumerate(keys):
                entry = (
                    self.generate_device_list(declared)
                    if self.draw_boolean(0.3)
                    else self.generate_device(declared)
                )
                entries.append(f"{key} = {entry}" if is_named else entry)
                declared.append(key if is_named else f"__device_{index}")
            list_text = ", ".join(entries)
            attributes.append(
                "hal.device.targets = " + (f"{{{list_text}}}" if is_named else f"[{list_text}]")
            )
        if self.draw_boolean(0.3):
            attributes.append("hal.device.default = " + self.rng.choice(["0", "2", '"gpu"']))
        for i in range(self.rng.choice([0, 0, 1, 2, 3, 20])):
            value = (
                f"= {self.generate_device(declared)}" if self.draw_boolean(0.9) else f": {DEVICE}"
            )
            body.append(f"util.global private {'mutable ' * self.draw_boolean(0.1)}@d{i} {value}")
            declared.append(f"d{i}")
        body += [self.generate_function(f"f{i}", declared) for i in range(self.rng.randrange(3))]
        return f"module attributes {{{', '.join(attributes)}}} {{\n" + "\n".join(body) + "\n}\n"

    def generate_pipeline_options(self) -> str:
        options = []
        if self.draw_boolean(0.7):
            is_named = self.draw_boolean(0.5)
            specs = []
            for _ in range(self.rng.randint(1, 3)):
                elements = [self.rng.choice(ALIASES) + self.generate_ordinal() for _ in range(3)]
                elements[1] = f"#hal.device.ordinal<{self.rng.randrange(4)}>:{DEVICE}"
                name = f"{self.rng.choice(NAMES)}=" if is_named else ""
                specs.append(f'"{name}{",".join(elements[: self.rng.randint(1, 3)])}"')
            options.append(f"target-devices={{{','.join(specs)}}}")
        if self.draw_boolean(0.3):
            options.append("default-device=" + self.rng.choice(["1", "b"]))
        return " ".join(options)


@dataclass
class Function:
    name: str
    dialect: str
    argument_count: int
    result_count: int


class QueryGenerator:
    """Generates modules in which devices reach queries through calls, branches, loops and stores.

    With `has_explicit_origins`, the origins that IREE overlooks (see docs/passes.md) take a form
    that it detects: an untraceable value comes from an external call, and the result of an
    `scf.for` is a select of itself and its initial value. Each query has the same `id` in both
    forms.
    """

    def __init__(self, seed: int, has_explicit_origins: bool) -> None:
        self.rng = random.Random(seed)
        self.has_explicit_origins = has_explicit_origins
        self.name_count = 0
        self.lines: list[str] = []
        self.globals = [f"{self.rng.choice(['', '__'])}d{i}" for i in range(self.rng.randint(1, 6))]
        # Unless one global dominates, nearly every value has several origins.
        self.weights = [30] + [1] * (len(self.globals) - 1)
        self.functions = [
            Function(f"f{i}", self.rng.choice(["util", "func"]), *self.rng.choices([0, 1, 2], k=2))
            for i in range(self.rng.randint(1, 5))
        ]

    def allocate_names(self, count: int, prefix: str = "%v") -> list[str]:
        self.name_count += count
        return [f"{prefix}{self.name_count - i}" for i in range(count)]

    def define_values(self, scope: list[str], count: int, text: str) -> None:
        results = self.allocate_names(count)
        self.lines.append(f"{', '.join(results)} = {text}" if results else text)
        scope += results

    def draw_operands(self, scope: list[str], count: int) -> str:
        """Returns `count` random values of `scope` as the operands of a terminator."""
        return f"{', '.join(self.rng.choices(scope, k=count))} : {format_device_types(count)}" * (
            count > 0
        )

    def emit_load(self, scope: list[str]) -> None:
        name = self.rng.choices(self.globals, self.weights)[0]
        self.define_values(scope, 1, f"util.global.load @{name} : {DEVICE}")

    def emit_untraceable_value(self, scope: list[str], operation: str = "") -> None:
        call = f"util.call @external() : () -> {DEVICE}"
        default_operations = ["hal.devices.get %n", "util.null", "util.global.load @changing"]
        operation = operation or self.rng.choice(default_operations)
        self.define_values(
            scope, 1, call if self.has_explicit_origins else f"{operation} : {DEVICE}"
        )

    def emit_query(self, scope: list[str]) -> None:
        key, results = self.rng.choice(
            [
                ('"hal.device.id" :: "local*"', "i1 = false"),
                ('"hal.device.id" :: "local*"', "i1 = true"),
                ('"hal.device.id" :: "local?"', "i1 = false"),
                ('"hal.cpu" :: "avx2"', "i1"),
                ('"x" :: "width"', "i64 = 4 : i64"),
            ]
        )
        ok, value = self.allocate_names(2)
        self.lines.append(
            f"{ok}, {value} = hal.device.query<{self.rng.choice(scope)} : {DEVICE}> key({key}) "
            f": i1, {results} attributes {{id = {self.name_count}}}"
        )
        self.lines.append(f"util.optimization_barrier {ok} : i1")

    def emit_select(self, scope: list[str]) -> None:
        arms = ", ".join(self.rng.choices(scope, k=2))
        self.define_values(scope, 1, f"arith.select %c, {arms} : {DEVICE}")

    def emit_barrier(self, scope: list[str]) -> None:
        self.define_values(scope, 1, f"util.optimization_barrier {self.draw_operands(scope, 1)}")

    def emit_store(self, scope: list[str]) -> None:
        name = self.rng.choice([*self.globals, "changing"])
        self.lines.append(f"util.global.store {self.rng.choice(scope)}, @{name} : {DEVICE}")

    def emit_call(self, scope: list[str]) -> None:
        callee = self.rng.choice(self.functions)
        operands = ", ".join(self.rng.choices(scope, k=callee.argument_count))
        argument_types = format_device_types(callee.argument_count)
        signature = f"({argument_types}) -> ({format_device_types(callee.result_count)})"
        text = f"{callee.dialect}.call @{callee.name}({operands}) : {signature}"
        self.define_values(scope, callee.result_count, text)

    def emit_region(self, scope: list[str], depth: int, terminator: str, count: int) -> None:
        self.emit_statements(scope, depth + 1)
        self.lines.append(f"{terminator} {self.draw_operands(scope, count)}")

    def emit_control_flow(self, scope: list[str], depth: int) -> None:
        count = self.rng.randint(1, 2)
        types, outer, carried = format_device_types(count), list(scope), self.allocate_names(count)
        starts = self.rng.choices(scope, k=count)
        initial = ", ".join(map(" = ".join, zip(carried, starts, strict=True)))
        kind = self.rng.choice(["if", "for", "while"])
        if kind == "if":
            self.define_values(scope, count, f"scf.if %c -> ({types}) {{")
            self.emit_region(list(outer), depth, "scf.yield", count)
            self.lines.append("} else {")
            carried = []
        elif kind == "for":
            loop = f"scf.for {self.allocate_names(1)[0]} = %n to %m step %n iter_args({initial})"
            self.define_values(scope, count, f"{loop} -> ({types}) {{")
        else:
            self.define_values(scope, count, f"scf.while ({initial}) : ({types}) -> ({types}) {{")
            self.emit_region(outer + carried, depth, "scf.condition(%c)", count)
            carried = self.allocate_names(count)
            self.lines.append(f"}} do {{ ^bb0({', '.join(f'{v}: {DEVICE}' for v in carried)}):")
        self.emit_region(outer + carried, depth, "scf.yield", count)
        self.lines.append("}")
        for start in starts if kind == "for" else []:
            result = scope.pop(len(outer))
            alternative = start if self.has_explicit_origins else result
            self.define_values(scope, 1, f"arith.select %c, {result}, {alternative} : {DEVICE}")

    def emit_statements(self, scope: list[str], depth: int) -> None:
        steps = [
            self.emit_query,
            self.emit_load,
            self.emit_call,
            self.emit_select,
            self.emit_barrier,
        ]
        steps += [self.emit_untraceable_value, self.emit_store]
        for _ in range(self.rng.randint(1, 6 - depth)):
            if depth < 2 and self.rng.random() < 0.15:
                self.emit_control_flow(scope, depth)
            else:
                self.rng.choices(steps, [12, 4, 4, 3, 2, 1, 0.3])[0](scope)

    def emit_body(
        self, arguments: list[str], terminator: str, result_count: int, is_public: bool
    ) -> None:
        self.lines.append("%c, %n, %m = util.call @inputs() : () -> (i1, index, index)")
        entry = list(arguments)
        self.emit_load(entry)
        blocks = self.allocate_names(self.rng.choice([0, 0, 1, 3]), "^b")
        scope = entry
        for block in blocks:
            # Each block can be reached, and may also jump to any other.
            self.emit_statements(scope, 0)
            jumps = [
                f"{successor}({self.draw_operands(scope, 1)})"
                for successor in (block, self.rng.choice(blocks))
            ]
            scope = entry + self.allocate_names(1)
            self.lines += [f"cf.cond_br %c, {', '.join(jumps)}", f"{block}({scope[-1]}: {DEVICE}):"]
            if is_public:
                self.emit_untraceable_value(scope, f"util.optimization_barrier {scope.pop()}")
        self.emit_region(scope, -1, terminator, result_count)
        self.lines.append("}")

    def generate_module(self) -> str:
        self.lines = [f"util.global private @{name} : {DEVICE}" for name in self.globals]
        self.lines.append(f"util.global private mutable @changing : {DEVICE}")
        self.lines.append(f"util.func private @external() -> {DEVICE}")
        self.lines.append("util.func private @inputs() -> (i1, index, index)")
        for function in self.functions:
            arguments = self.allocate_names(function.argument_count)
            is_public = self.rng.random() < 0.3
            self.lines.append(
                f"{function.dialect}.func {'public' if is_public else 'private'} "
                f"@{function.name}({', '.join(f'{name}: {DEVICE}' for name in arguments)}) "
                f"-> ({format_device_types(function.result_count)}) {{"
            )
            self.emit_body(
                arguments, f"{function.dialect}.return", function.result_count, is_public
            )
        if self.rng.random() < 0.3:
            self.lines.append("util.initializer {")
            self.emit_body([], "util.return", 0, is_public=True)
        return "\n".join(self.lines) + "\n"
