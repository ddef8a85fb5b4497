version: "2"

run:
  timeout: 15m

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable:
    - gofmt
    - goimports

linters:
  default: standard
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errname
    - errorlint
    - gocheckcompilerdirectives
    - gocritic
    - intrange
    - makezero
    - misspell
    - modernize
    - nilnesserr
    - nolintlint
    - nosprintfhostport
    - reassign
    - revive
    - rowserrcheck
    - sloglint
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign

  exclusions:
    generated: strict
    presets:
      - std-error-handling

  settings:
    nolintlint:
      require-explanation: true
      require-specific: true

    revive:
      rules:
        - name: context-as-argument
          arguments:
            - allowTypesBefore: "*testing.T,testing.TB"
        - name: context-keys-type
        - name: dot-imports
        - name: error-return
        - name: errorf
        - name: indent-error-flow
        - name: package-comments
        - name: receiver-naming
        - name: superfluous-else
        - name: time-equal
        - name: unreachable-code
        - name: var-naming

    # The layers of docs/architecture.md, from the top down. A row imports
    # only the rows below it: neither those above nor its own. Tests are free
    # to import upward.
    depguard:
      rules:
        layer-1-top:
          list-mode: lax
          files:
            - "${config-path}/internal/cli/**"
            - "${config-path}/internal/apptest/**"
            - "${config-path}/internal/bench/**"
            - "${config-path}/internal/drill/**"
            - "!$test"
          allow:
            - seckill/internal/app
            - seckill/internal/demo
            - seckill/internal/rehearsal
            - seckill/graph
            - seckill/internal/purchase
            - seckill/internal/order
            - seckill/internal/line
            - seckill/internal/feed
            - seckill/internal/catalog
            - seckill/internal/account
            - seckill/internal/recorder
            - seckill/internal/ledger
            - seckill/internal/gate
            - seckill/internal/captcha
            - seckill/internal/limit
            - seckill/internal/idp
            - seckill/internal/live
            - seckill/internal/payment
            - seckill/internal/store
            - seckill/internal/testenv
            - seckill/internal/fault
            - seckill/internal/money
            - seckill/internal/page
            - seckill/internal/metrics
            - seckill/internal/batch
            - seckill/internal/text
            - seckill/internal/sign
            - seckill/internal/access
          deny:
            - pkg: seckill/internal
              desc: a package imports only the rows below its own

        layer-2-wiring:
          list-mode: lax
          files:
            - "${config-path}/internal/app/**"
            - "${config-path}/internal/demo/**"
            - "${config-path}/internal/rehearsal/**"
            - "!$test"
          allow:
            - seckill/internal/rehearsal/load
            - seckill/graph
            - seckill/internal/purchase
            - seckill/internal/order
            - seckill/internal/line
            - seckill/internal/feed
            - seckill/internal/catalog
            - seckill/internal/account
            - seckill/internal/recorder
            - seckill/internal/ledger
            - seckill/internal/gate
            - seckill/internal/captcha
            - seckill/internal/limit
            - seckill/internal/idp
            - seckill/internal/live
            - seckill/internal/payment
            - seckill/internal/store
            - seckill/internal/fault
            - seckill/internal/money
            - seckill/internal/page
            - seckill/internal/metrics
            - seckill/internal/batch
            - seckill/internal/text
            - seckill/internal/sign
            - seckill/internal/access
          deny:
            - pkg: seckill/internal
              desc: a package imports only the rows below its own

        layer-3-graph:
          list-mode: lax
          files:
            - "${config-path}/graph/**"
            - "!$test"
          allow:
            - seckill/graph
            - seckill/internal/purchase
            - seckill/internal/order
            - seckill/internal/line
            - seckill/internal/feed
            - seckill/internal/catalog
            - seckill/internal/account
            - seckill/internal/recorder
            - seckill/internal/ledger
            - seckill/internal/gate
            - seckill/internal/captcha
            - seckill/internal/limit
            - seckill/internal/idp
            - seckill/internal/live
            - seckill/internal/payment
            - seckill/internal/fault
            - seckill/internal/money
            - seckill/internal/page
            - seckill/internal/metrics
            - seckill/internal/batch
            - seckill/internal/text
            - seckill/internal/sign
            - seckill/internal/access
          deny:
            - pkg: seckill/internal
              desc: a package imports only the rows below its own
            - pkg: database/sql
              desc: resolvers hold no database client
            - pkg: github.com/redis/go-redis
              desc: resolvers hold no Redis client

        layer-4-stories:
          list-mode: lax
          files:
            - "${config-path}/internal/purchase/**"
            - "${config-path}/internal/order/**"
            - "${config-path}/internal/line/**"
            - "${config-path}/internal/feed/**"
            - "!$test"
          allow:
            - seckill/internal/catalog
            - seckill/internal/account
            - seckill/internal/recorder
            - seckill/internal/ledger
            - seckill/internal/gate
            - seckill/internal/captcha
            - seckill/internal/limit
            - seckill/internal/idp
            - seckill/internal/live
            - seckill/internal/payment
            - seckill/internal/store
            - seckill/internal/fault
            - seckill/internal/money
            - seckill/internal/page
            - seckill/internal/metrics
            - seckill/internal/batch
            - seckill/internal/text
            - seckill/internal/sign
            - seckill/internal/access
          deny:
            - pkg: seckill/internal
              desc: a package imports only the rows below its own
            - pkg: seckill/graph
              desc: the API stands above this row
            - pkg: github.com/99designs/gqlgen
              desc: nothing under graph knows gqlgen

        layer-5-services:
          list-mode: lax
          files:
            - "${config-path}/internal/catalog/**"
            - "${config-path}/internal/account/**"
            - "${config-path}/internal/recorder/**"
            - "!$test"
          allow:
            - seckill/internal/ledger
            - seckill/internal/gate
            - seckill/internal/captcha
            - seckill/internal/limit
            - seckill/internal/idp
            - seckill/internal/live
            - seckill/internal/payment
            - seckill/internal/store
            - seckill/internal/fault
            - seckill/internal/money
            - seckill/internal/page
            - seckill/internal/metrics
            - seckill/internal/batch
            - seckill/internal/text
            - seckill/internal/sign
            - seckill/internal/access
          deny:
            - pkg: seckill/internal
              desc: a package imports only the rows below its own
            - pkg: seckill/graph
              desc: the API stands above this row
            - pkg: github.com/99designs/gqlgen
              desc: nothing under graph knows gqlgen

        layer-6-stock:
          list-mode: lax
          files:
            - "${config-path}/internal/ledger/**"
            - "${config-path}/internal/gate/**"
            - "${config-path}/internal/captcha/**"
            - "${config-path}/internal/limit/**"
            - "${config-path}/internal/idp/**"
            - "!$test"
          allow:
            - seckill/internal/live
            - seckill/internal/payment
            - seckill/internal/store
            - seckill/internal/fault
            - seckill/internal/money
            - seckill/internal/page
            - seckill/internal/metrics
            - seckill/internal/batch
            - seckill/internal/text
            - seckill/internal/sign
            - seckill/internal/access
          deny:
            - pkg: seckill/internal
              desc: a package imports only the rows below its own
            - pkg: seckill/graph
              desc: the API stands above this row
            - pkg: github.com/99designs/gqlgen
              desc: nothing under graph knows gqlgen

        layer-7-notices:
          list-mode: lax
          files:
            - "${config-path}/internal/live/**"
            - "${config-path}/internal/payment/**"
            - "!$test"
          allow:
            - seckill/internal/payment
            - seckill/internal/store
            - seckill/internal/fault
            - seckill/internal/money
            - seckill/internal/page
            - seckill/internal/metrics
            - seckill/internal/batch
            - seckill/internal/text
            - seckill/internal/sign
            - seckill/internal/access
          deny:
            - pkg: seckill/internal
              desc: a package imports only the rows below its own
            - pkg: seckill/graph
              desc: the API stands above this row
            - pkg: github.com/99designs/gqlgen
              desc: nothing under graph knows gqlgen

        layer-8-stores:
          list-mode: lax
          files:
            - "${config-path}/internal/store/**"
            - "${config-path}/internal/testenv/**"
            - "!$test"
          allow:
            - seckill/internal/fault
            - seckill/internal/money
            - seckill/internal/page
            - seckill/internal/metrics
            - seckill/internal/batch
            - seckill/internal/text
            - seckill/internal/sign
            - seckill/internal/access
          deny:
            - pkg: seckill/internal
              desc: a package imports only the rows below its own
            - pkg: seckill/graph
              desc: the API stands above this row
            - pkg: github.com/99designs/gqlgen
              desc: nothing under graph knows gqlgen

        layer-9-words:
          list-mode: lax
          files:
            - "${config-path}/internal/fault/**"
            - "${config-path}/internal/money/**"
            - "${config-path}/internal/page/**"
            - "${config-path}/internal/metrics/**"
            - "${config-path}/internal/batch/**"
            - "${config-path}/internal/text/**"
            - "${config-path}/internal/sign/**"
            - "${config-path}/internal/access/**"
            - "!$test"
          allow:
            # The other words read and refuse input with these two.
            - seckill/internal/fault
            - seckill/internal/text
          deny:
            - pkg: seckill/internal
              desc: a package imports only the rows below its own
            - pkg: seckill/graph
              desc: the API stands above this row
            - pkg: github.com/99designs/gqlgen
              desc: nothing under graph knows gqlgen
