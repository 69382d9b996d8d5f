# Every build has the same settings, so that tests, linters and releases share one build cache.
export CGO_ENABLED := 0
export GOFLAGS := $(sort $(GOFLAGS) -trimpath -buildvcs=false)
export CHECKPOINT_DISABLE := 1
# Cached findings hold absolute paths, so another checkout's would escape the exclusions.
export GOLANGCI_LINT_CACHE := $(CURDIR)/.build/lint

SHELL := bash
.SHELLFLAGS := -eu -o pipefail -c
.DEFAULT_GOAL := help

CLOUD ?= aws
bin := $(CURDIR)/.tools/bin
lab := test/openstack/lab/lab.sh

demo_tools_aws := moto provider-aws
demo_tools_azure := provider-azurerm
demo_tools_openstack := provider-openstack
test_tools := terraform tofu goreleaser kube-apiserver etcd $(demo_tools_aws) $(demo_tools_azure) $(demo_tools_openstack)
# Go's test cache cannot see the programs that these tests build and run.
test_flags := -count 1 -timeout $(if $(filter 1,$(LONG)),4h -long,40m)

# $(call files,PATTERN...) lists the project's own files, committed or not.
files = $(wildcard $(shell git ls-files --cached --others --exclude-standard -- $(1)))
scripts = $(shell grep -lE '^.!.*(/| )(ba)?sh$$' $(call files,'*.sh' 'tools/*' .ci/run))
python = $(call files,'*.py')

.PHONY: help demo install uninstall unit test lint lint-go lint-python lint-scripts lint-docs docs snapshots bench dist

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z]+:.*## / { printf "make %-10s %s\n", $$1, $$2 }' GNUmakefile

demo: ## Show a destroy that fails without kubesweep and succeeds with it; CLOUD=aws, azure or openstack
	$(if $(demo_tools_$(CLOUD)),,$(error CLOUD must be aws, azure or openstack, not "$(CLOUD)"))
	@tools/setup terraform $(demo_tools_$(CLOUD))
	@$(if $(filter openstack,$(CLOUD)),$(lab) install)
	@echo "Building the demo. The first build compiles the cloud SDKs and takes several minutes."
	@cd test && go run ./$(CLOUD)/demo

install: ## Install the provider for Terraform and OpenTofu, and the command line
	@tools/install

uninstall: ## Remove what install added
	@tools/install --remove

unit: ## Run the tests that need only Go
	go test -short ./...

# The benchmark's own tests run apart, because they have no -long.
test: ## Set up the tools and run every test; LONG=1 runs more generated cases
	tools/setup $(test_tools)
	@status=0 lab=installed; \
	$(lab) install || { [ -z "$${CI:-}" ] || exit 1; lab=missing; }; \
	go test -timeout 20m ./... || status=1; \
	go -C test test -count 1 ./bench/... || status=1; \
	go -C test test $$(go -C test list ./... | grep -v /test/bench) $(test_flags) || status=1; \
	[ $$lab = installed ] || echo "Left out the tests against real OpenStack services: they need $(lab) install, as root on Debian 12."; \
	exit $$status

lint: lint-scripts lint-python lint-docs lint-go ## Run every linter, and check that docs/ is current

lint-go:
	tools/setup golangci-lint
	go vet ./...
	cd test && go vet ./...
	"$(bin)/golangci-lint" run ./...
	cd test && "$(bin)/golangci-lint" run ./...

# Each folder is a program of its own, so mypy takes one at a time.
lint-python:
	tools/setup ruff moto
	"$(bin)/ruff" check $(python)
	"$(bin)/ruff" format --check $(python)
	for folder in $(sort $(dir $(python))); do .tools/env/moto/bin/mypy --strict "$$folder"*.py; done

lint-scripts:
	tools/setup shellcheck actionlint terraform
	"$(bin)/shellcheck" $(scripts)
	"$(bin)/actionlint" -shellcheck "$(bin)/shellcheck" $(call files,'.github/workflows/*')
	"$(bin)/terraform" fmt -check -diff -recursive examples

lint-docs:
	tools/docs --check

docs: ## Generate docs/ from templates/, examples/ and the provider's schema
	tools/docs

snapshots: ## Record the provider's schema, and a state file for each resource that has none
	tools/setup $(test_tools)
	cd test && go test ./release -count 1 -timeout 30m -run 'TestSchema|TestState' -update

bench: ## Measure sweeps of 1 to 2,000 Services against the floor and two baselines
	cd test && go run ./bench

dist: ## Build an unpublished release for all six platforms in dist/; GPG_FINGERPRINT signs it
	tools/setup goreleaser
	"$(bin)/goreleaser" release --snapshot --clean --parallelism 1 --timeout 3h $(if $(GPG_FINGERPRINT),,--skip sign)
