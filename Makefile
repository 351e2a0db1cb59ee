# Every target installs what it needs into .tools/. `make help` lists them.

TOOLS := $(CURDIR)/.tools
VENV := .tools/venv/.installed
PYTHON_SDK := $(if $(wildcard sdk/python),.tools/venv/.sdk-installed)
PULUMI := $(if $(shell command -v pulumi),,.tools/bin/pulumi)

export PATH := $(TOOLS)/venv/bin:$(PATH):$(TOOLS)/bin

.PHONY: tools
tools: $(VENV) $(PYTHON_SDK) $(PULUMI) ## Install the Python tools, and Pulumi unless it is on PATH

$(VENV): requirements-dev.txt
	python3 -m venv .tools/venv
	.tools/venv/bin/pip install --quiet --requirement $<
	touch $@

.tools/venv/.sdk-installed: $(VENV) sdk/python/pyproject.toml
	.tools/venv/bin/pip install --quiet --no-deps --config-settings editable_mode=compat --editable sdk/python
	touch $@

.tools/bin/pulumi:
	scripts/install-pulumi.sh .tools/bin
