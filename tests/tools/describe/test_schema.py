import json
import tomllib

import pytest
from jsonschema import Draft7Validator

from support.tools import HALCFG, PROFILE_FILES, run


@pytest.fixture(scope="module")
def validator():
    schema = json.loads(run(HALCFG, "schema").stdout)
    Draft7Validator.check_schema(schema)
    return Draft7Validator(schema)


@pytest.mark.parametrize("path", PROFILE_FILES, ids=lambda path: path.name)
def test_shipped_files_are_valid(validator, path):
    validator.validate(tomllib.loads(path.read_text()))


@pytest.mark.parametrize(
    ("valid_text", "invalid_text"),
    [
        ("device.a.extends = 'mine'", "device.a.extend = 'mine'"),
        ("device.a.id = 'local'", "devices.a.id = 'local'"),
        ("device.a.executable.backend = 'vmvx'", "device.a.executable.backend = 'local'"),
        ("device.a.executable.extra.cpus = 1", "device.a.executable.cpus = 1"),
        ("device.a.executable.cpu = { unchecked = 'x' }", "device.a.executable.cpu = 3"),
        ("device.a.executable.cpu_features = '+a,-b'", "device.a.executable.cpu_features = ['a']"),
        (
            "device.a.executable.gpu.wgp.compute = 'fp16'",
            "device.a.executable.gpu.wgp.compute = 'f16'",
        ),
        (
            "device.a.executable.gpu.features = ['-xnack']",
            "device.a.executable.gpu.features = ['xnak']",
        ),
        (
            "device.a.executable.gpu.wgp.max_workgroup_sizes = [1, 1, 1]",
            "device.a.executable.gpu.wgp.max_workgroup_sizes = [1]",
        ),
        ("device.a.options.opt-level = 'O3'", "device.a.options.opt-level = 'O4'"),
        ("machine.m.devices.a = { use = 'b', count = 2 }", "machine.m.devices.a = { cout = 2 }"),
        ("backend.b.keys.a.keys.b.list = true", "backend.b.keys.a.keys.b.lists = true"),
    ],
)
def test_invalid_profiles_fail_validation(validator, valid_text, invalid_text):
    validator.validate(tomllib.loads(valid_text))
    assert not validator.is_valid(tomllib.loads(invalid_text))


def test_each_key_of_a_device_has_hover_text(validator):
    def find_undescribed_keys(schema, path):
        for name, field in schema.get("properties", {}).items():
            if name != "mlir" and "description" not in field:
                yield f"{path}.{name}"
            yield from find_undescribed_keys(field, f"{path}.{name}")

    device = validator.schema["properties"]["device"]["additionalProperties"]
    assert list(find_undescribed_keys(device, "device")) == []


def test_user_backend_adds_its_keys(validator, write_file):
    text = "backend.npu = { devices = 'npu', keys.lanes.type = 'integer' }\n"
    schema = json.loads(run(HALCFG, "schema", "--config", write_file(text)).stdout)
    device = tomllib.loads("device.a.executable.lanes = 4")
    Draft7Validator(schema).validate(device)
    assert not validator.is_valid(device)
