GOLANGCI_LINT_VERSION := v2.15.0
TYPESCRIPT_VERSION    := 7.1.2
COMPOSE_VERSION       := 5.5.1
STRIPE_MOCK_VERSION   := v0.203.0

# The version is in the name, so that raising it installs the new one.
GOLANGCI_LINT := .cache/bin/golangci-lint-$(GOLANGCI_LINT_VERSION)
STRIPE_MOCK   := .cache/bin/stripe-mock-$(STRIPE_MOCK_VERSION)

.PHONY: help build test bench generate lint check-generated check-tidy check-compose

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-16s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build ./seckill
	go build -o seckill .

test: $(STRIPE_MOCK) ## Run every test with the race detector; installs Postgres, Redis and stripe-mock if they are missing
	@scripts/ensure.sh postgres redis cc
	go test -race -count=1 -timeout 30m $(ARGS) ./...

bench: ## Measure the speed on private servers; ARGS=--help lists the options
	@scripts/ensure.sh postgres redis >&2
	@go run ./internal/bench $(ARGS)

generate: ## Regenerate the ent client and the GraphQL executor
	go generate ./...

lint: $(GOLANGCI_LINT) ## Run go vet, golangci-lint and the TypeScript checker
	go vet ./...
	$(GOLANGCI_LINT) run ./...
	@scripts/check-types.sh $(TYPESCRIPT_VERSION)

check-generated: ## Fail if generated code is stale
	scripts/check-generated.sh

check-tidy: ## Fail if go.mod or go.sum is untidy
	go mod tidy -diff

check-compose: ## Validate docker-compose.yml; needs no Docker engine
	@scripts/check-compose.sh $(COMPOSE_VERSION)

$(GOLANGCI_LINT):
	GOBIN="$(CURDIR)/$(@D)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)
	mv $(@D)/golangci-lint $@

$(STRIPE_MOCK):
	GOBIN="$(CURDIR)/$(@D)" go install github.com/stripe/stripe-mock@$(STRIPE_MOCK_VERSION)
	mv $(@D)/stripe-mock $@
