PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

# On Linux, pip's torch brings 5 GB of CUDA libraries. So with no NVIDIA GPU, torch comes from CPU_INDEX, if that
# answers. Set TORCH_INDEX to choose an index yourself, or to nothing for pip's own.
CPU_INDEX ?= https://download.pytorch.org/whl/cpu
HAS_GPU = nvidia-smi -L >/dev/null 2>&1
CPU_INDEX_ANSWERS = $(PYTHON) -c "import urllib.request as r; r.urlopen('$(CPU_INDEX)/torch/', timeout=5)" 2>/dev/null
TORCH_INDEX ?= $(shell ! $(HAS_GPU) && $(CPU_INDEX_ANSWERS) && echo $(CPU_INDEX))
# Where an index that nobody asked for has no fitting torch, the plain install goes on.
OR_GO_ON = $(if $(filter file,$(origin TORCH_INDEX)),|| true)

.PHONY: demo test lint

demo: $(VENV)/installed
	$(BIN)/egomem demo

# Tests often wait for the disk or the browser, so it takes three workers to keep two cores busy.
test: $(VENV)/installed-dev
	$(BIN)/pytest --numprocesses 3 --dist loadgroup

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(foreach index,$(TORCH_INDEX),$(BIN)/pip install torch torchvision --index-url $(index) $(OR_GO_ON))
	$(BIN)/pip install --editable .
	touch $@

$(VENV)/installed-dev: $(VENV)/installed
	$(BIN)/pip install --editable ".[dev]"
	touch $@
