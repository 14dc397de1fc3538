"""Compiles programs that include the model's headers."""

import os
import re

import pytest

from support.tools import BUILD, ROOT, get_clang_command, run

INCLUDE = ROOT / "include"
HEADERS = sorted(str(path.relative_to(INCLUDE)) for path in INCLUDE.rglob("*.hpp"))
COMPILED_MODE = "-DHALCFG_HEADER_ONLY=0"
OPTIONS = ["-std=c++23", "-Wall", "-Wextra", "-Werror", f"-I{INCLUDE}", "-xc++", "-"]


def compile_and_link(source, directory):
    program = directory / "main"
    run(
        "g++",
        *OPTIONS,
        COMPILED_MODE,
        f"-L{BUILD / 'packaging/model'}",
        "-lhalcfg",
        "-o",
        program,
        stdin=source,
    )
    return program


def test_documented_example_prints_its_output(tmp_path):
    page = (ROOT / "docs/api.md").read_text()
    source, output = re.search(r"```cpp\n(.*?)```\n\n```text\n(.*?)\n```", page, re.S).groups()
    assert run(compile_and_link(source, tmp_path), cwd=ROOT).stdout == output


@pytest.mark.parametrize("header", HEADERS)
def test_header_is_self_contained(header):
    # In compiled mode, the header cannot rely on the includes of its .inl file.
    run(
        *get_clang_command(), *OPTIONS, "-fsyntax-only", COMPILED_MODE, stdin=f"#include <{header}>"
    )


@pytest.mark.parametrize(
    "header", [header for header in HEADERS if (INCLUDE / header).with_suffix(".inl").exists()]
)
def test_header_with_definitions_is_self_contained(header):
    run(*get_clang_command(), *OPTIONS, "-fsyntax-only", stdin=f"#include <{header}>")


# Debian has toml++ 3.3. To test another release, set HALCFG_TOML_INCLUDE to its include directory.
TOML_OPTIONS = [f"-isystem{path}" for path in os.environ.get("HALCFG_TOML_INCLUDE", "").split()]
BAD_TOML = r"""
    #include <halcfg/load.hpp>
    #include <iostream>
    int other();
    int main() {
      std::cout << other();
      for (const char *text : {"[=]", "a = [}]", "\u00e9 = 1", "a = [\u00e9]", "[[]"})
        std::cout << ' ' << halcfg::load({}, {}, {{"bad.toml", text}}).errors().size();
    }"""


@pytest.mark.parametrize(
    "mode", [[], [COMPILED_MODE, f"-L{BUILD / 'packaging/model'}", "-lhalcfg"]]
)
def test_invalid_toml_is_safe_when_the_program_also_links_tomlplusplus(tmp_path, mode):
    """Unmodified toml++ aborts on these texts, and its functions are linked first."""
    other = tmp_path / "other.cpp"
    other.write_text('#include <toml++/toml.h>\nint other() { return toml::parse("a=1").size(); }')
    run("g++", *TOML_OPTIONS, other, *OPTIONS, *mode, "-o", tmp_path / "main", stdin=BAD_TOML)
    assert run(tmp_path / "main").stdout == "1 1 1 1 1 1"


def test_one_source_file_defines_the_model_for_the_others(tmp_path):
    page = (ROOT / "docs/api.md").read_text()
    source = re.search(r"```cpp\n(// halcfg.cpp\n.*?)```", page, re.S)[1]
    example, program = tmp_path / "example.o", tmp_path / "main"
    example_source = (ROOT / "examples/read_profile.cpp").read_text()
    run("g++", *OPTIONS, COMPILED_MODE, "-c", "-o", example, stdin=example_source)
    assert "halcfg::load(" in run("nm", "--demangle", "--undefined-only", example).stdout
    run("g++", *TOML_OPTIONS, example, *OPTIONS, COMPILED_MODE, "-o", program, stdin=source)
    assert "bytes of shared memory" in run(program, ROOT / "configs", "sm_80").stdout


def test_declarations_include_neither_tomlplusplus_nor_definitions():
    source = "".join(f"#include <{header}>\n" for header in HEADERS if header.count("/") == 1)
    dependencies = run("g++", *OPTIONS, COMPILED_MODE, "-M", stdin=source).stdout
    assert not re.search(r"toml\+\+|\.inl\b|/filesystem\b", dependencies)


def test_including_tomlplusplus_first_is_an_error():
    source = "#include <toml++/toml.h>\n#include <halcfg/load.hpp>"
    errors = run(*get_clang_command(), *TOML_OPTIONS, *OPTIONS, "-E", stdin=source, status=1).stderr
    assert "Include halcfg before toml++" in errors


def test_older_standard_is_rejected():
    options = [option.replace("c++23", "c++20") for option in OPTIONS]
    errors = run("g++", *options, "-E", stdin="#include <halcfg/device.hpp>", status=1).stderr
    assert errors.count("error: ") == 1
    assert "halcfg requires -std=c++23, and GCC 16 or later" in errors


def test_examples_in_comments_are_true(tmp_path):
    """A comment's example that is one condition, with no semicolon, must be true."""
    text = "".join((INCLUDE / header).read_text() for header in HEADERS)
    examples = [
        re.sub(r"\s*///\s*", " ", block).strip()
        for block in re.findall(r"(?:^///     .*\n)+", text, re.M)
        if not re.search(r";|error:| // ", block)
    ]
    names = ["a100", "haswell", "vmvx", "x86-64-fat", "znver3"]
    source = "".join(
        [
            *(f"#include <{header}>\n" for header in HEADERS if header.count("/") == 1),
            "#include <halcfg/impl/resolve/cpu/triple.hpp>\n",
            "#include <halcfg/impl/resolve/gpu/view.hpp>\n",
            "#include <halcfg/impl/resolve/cpu/view.hpp>\n",
            "#include <halcfg/impl/resolve/cpu/data_layout.hpp>\n",
            "#include <halcfg/impl/plan/type_options.hpp>\n",
            "#include <halcfg/impl/support/element_types.hpp>\n",
            "#include <halcfg/impl/schema/suggest.hpp>\n",
            "#include <halcfg/impl/support/value_builder.hpp>\n",
            "#include <iostream>\nusing namespace halcfg;\n",
            "using detail::is_compatible_data_layout;\nusing enum type_capability;\n",
            'int main() { const catalogue profiles = load({"configs"});\n',
            *(
                f'const device {name.replace("-", "_")} = *resolve(profiles, "{name}");\n'
                for name in names
            ),
            'const program cpu_and_gpu = *resolve_program(profiles, {"znver3", "a100"});\n',
            *(
                f'if (!({example})) std::cout << R"~({example})~" << "\\n";\n'
                for example in examples
            ),
            "}",
        ]
    )
    assert len(examples) > 30
    assert run(compile_and_link(source, tmp_path), cwd=ROOT).stdout == ""


def test_number_formatting_ignores_the_locale(tmp_path):
    run("localedef", "--inputfile=de_DE", "--charmap=UTF-8", tmp_path / "de_DE.UTF-8")
    german_locale = {"LOCPATH": str(tmp_path), "LC_ALL": "de_DE.UTF-8"}
    source = """
        #include <halcfg/halcfg.hpp>
        #include <cstdio>
        #include <locale>
        int main(int, char **argv) {
          std::locale::global(std::locale(""));
          const auto device = *resolve(halcfg::load({argv[1], argv[2]}), "d");
          std::printf("%.1f %s %s", 0.5, to_mlir(device).c_str(), to_toml(device).c_str());
        }"""
    program = compile_and_link(source, tmp_path)
    profile = tmp_path / "d.toml"
    profile.write_text('[device.d]\nextends = "vmvx"\nconfig = { a = 1234.5, b = 1234567 }\n')
    output = run(program, ROOT / "configs", profile, env=german_locale).stdout
    assert output.startswith('0,5 #hal.device.target<"local", {a = 1234.5 : f64, b = 1234567 : ')
    assert "config.a = 1234.5\nconfig.b = 1234567\n" in output
