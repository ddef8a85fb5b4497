GOLANGCI_LINT_VERSION := v2.15.0
TYPESCRIPT_VERSION    := 7.1.2
COMPOSE_VERSION       := 5.5.1
STRIPE_MOCK_VERSION   := v0.203.0
LAST_RELEASE          := 7058eaa

PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
COMMIT    ?= $(shell git describe --always --dirty --abbrev=12 --exclude '*' 2>/dev/null || echo unknown)

# The race detector makes these many times slower and finds nothing in them: SQLite's C as it was translated to Go,
# and the arithmetic of password hashes. SQLite's driver and all else are watched.
UNWATCHED := modernc.org/sqlite/lib modernc.org/libc/... modernc.org/memory golang.org/x/crypto/argon2
RACE      := -race $(UNWATCHED:%=-gcflags=%=-race=false)
# The tests of the whole program have time bounds, so they run before the other packages and not beside them.
GO_TEST   = go test $(RACE) -vet=off -count=1 -parallel 6 -timeout 30m $(ARGS)

# The version is in the name, so that raising it installs the new one.
GOLANGCI_LINT := .cache/bin/golangci-lint-$(GOLANGCI_LINT_VERSION)
STRIPE_MOCK   := .cache/bin/stripe-mock-$(STRIPE_MOCK_VERSION)
OLD_SECKILL   := .cache/bin/seckill-$(LAST_RELEASE)
NODE_MODULES  := clients/node_modules/.package-lock.json

.PHONY: help build example dist test clients browser check-schema schema-baseline bench simulate drill check-drill generate lint check-generated check-tidy check-compose check-alerts

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-16s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build ./seckill
	go build -ldflags '-X seckill/internal/app.commit=$(COMMIT)' -o seckill .

example: build ## Run the example shop with the storefront, at http://127.0.0.1:9090
	go run ./examples/shop -start ./seckill

dist: ## Build static archives and their checksums in dist/; PLATFORMS=linux/amd64 builds only that
	@scripts/dist.sh $(COMMIT) $(PLATFORMS)

test: $(STRIPE_MOCK) $(OLD_SECKILL) ## Run every test with the race detector; installs Postgres, PgBouncer, Redis, nginx and stripe-mock if they are missing
	@scripts/ensure.sh postgres pgbouncer redis nginx cc promtool
	status=0; $(GO_TEST) ./test/apptest || status=1; $(GO_TEST) $$(go list ./... | grep -v /apptest) && exit $$status

clients: build $(NODE_MODULES) ## Run the graphql-http audits and real client libraries against ./seckill
	cd clients && node --test *.test.js

browser: build $(NODE_MODULES) ## Drive the storefront, the console and GraphiQL in Chromium, and a purchase in WebKit; installs them, Postgres and Redis if they are missing
	@scripts/ensure.sh chromium webkit postgres redis
	go build -o .cache/bin/hostedshop ./test/hostedshop
	go build -o .cache/bin/shop ./examples/shop
	cd clients && node --test --test-concurrency=1 $(ARGS) browser/*.test.js

bench: ## Measure the speed on private servers; ARGS=--help lists the options
	@scripts/ensure.sh postgres redis >&2
	@go run ./tools/bench $(ARGS)

simulate: ## Play seeded days in a shop, and check them; ARGS='--first 500 --seeds 100', or ARGS='--seed 7 --story'
	cd test/sim && go test -v -timeout 0 -run '^TestSeedsBreakNoRule$$' -args --seeds 80 $(ARGS)

drill: ## Sell under seeded faults and check the promises; ARGS=--help lists the options
	@scripts/ensure.sh postgres redis >&2
	go run ./tools/drill $(ARGS)

check-drill: ## Run two short drills, and one that must catch a planted bug
	$(MAKE) drill ARGS='--seeds 2 --length 10s'
	$(MAKE) drill ARGS='--plant local-logout --seeds 3 --length 10s'

generate: ## Regenerate the ent client and the GraphQL executor
	go generate ./...

lint: $(GOLANGCI_LINT) $(NODE_MODULES) ## Run go vet, golangci-lint and the TypeScript checker
	go vet ./...
	$(GOLANGCI_LINT) run ./...
	@scripts/check-types.sh $(TYPESCRIPT_VERSION)

check-generated: ## Fail if generated code is stale
	scripts/check-generated.sh

check-schema: build $(NODE_MODULES) ## Fail if the schema breaks clients, or its baseline is stale
	./seckill schema | node clients/check-schema.js clients/baseline.graphql

schema-baseline: build $(NODE_MODULES) ## Renew the schema's baseline; a breaking change needs ARGS=--breaking
	./seckill schema | node clients/check-schema.js clients/baseline.graphql --renew $(ARGS)

check-tidy: ## Fail if go.mod or go.sum is untidy
	go mod tidy -diff

check-compose: ## Validate docker-compose.yml; needs no Docker engine
	@scripts/check-compose.sh $(COMPOSE_VERSION)

check-alerts: ## Check and test the alert rules; installs promtool if it is missing
	@scripts/ensure.sh promtool
	promtool check rules deploy/alerts.yml
	promtool test rules deploy/alerts_test.yml

$(NODE_MODULES): clients/package-lock.json
	@scripts/ensure.sh node
	cd clients && npm ci --no-audit --no-fund

$(GOLANGCI_LINT):
	GOBIN="$(CURDIR)/$(@D)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)
	mv $(@D)/golangci-lint $@

$(STRIPE_MOCK):
	GOBIN="$(CURDIR)/$(@D)" go install github.com/stripe/stripe-mock@$(STRIPE_MOCK_VERSION)
	mv $(@D)/stripe-mock $@

$(OLD_SECKILL):
	git cat-file -e $(LAST_RELEASE) 2>/dev/null || git fetch --unshallow
	source=$$(mktemp -d) && trap 'rm -rf "$$source"' EXIT && git archive $(LAST_RELEASE) | tar -x -C "$$source" && \
		go build -C "$$source" -o "$(CURDIR)/$@" .
