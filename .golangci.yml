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
    - forbidigo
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
    rules:
      - { path: internal/platform/store/rehearsal.go, linters: [forbidigo] }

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

    forbidigo:
      forbid:
        - { pattern: RehearsalIsNil, msg: start from one of the Real queries in package store }

    # Each group of folders may import itself and those below it. Tests are free to import upward.
    depguard:
      rules:
        product:
          files: ["${config-path}/internal/**", "${config-path}/graph/**", "${config-path}/web/**", "!$test"]
          deny: [{ pkg: seckill/tools }, { pkg: seckill/test }]
        graph:
          files: ["${config-path}/graph/**", "!$test"]
          deny:
            - { pkg: seckill/internal/app }
            - { pkg: seckill/internal/cli }
            - { pkg: seckill/internal/platform/store, desc: resolvers hold no client of a store }
        services:
          files: ["${config-path}/internal/{account,signin,identity,beacon,catalog,entry,purchase,line,order,checkout,payment,feed,export,funnel,viewer}/**", "!$test"]
          deny: [{ pkg: seckill/graph }, { pkg: github.com/99designs/gqlgen }, { pkg: seckill/internal/app }, { pkg: seckill/internal/cli }]
        guard:
          list-mode: lax
          files: ["${config-path}/internal/guard/**", "!$test"]
          allow: [seckill/internal/guard, seckill/internal/stock, seckill/internal/platform, seckill/ent]
          deny: [{ pkg: seckill }]
        stock:
          list-mode: lax
          files: ["${config-path}/internal/stock/**", "!$test"]
          allow: [seckill/internal/stock, seckill/internal/platform, seckill/ent]
          deny: [{ pkg: seckill }]
        rules:
          files: ["${config-path}/internal/stock/rules/**", "!$test"]
          deny:
            - { pkg: context, desc: a rule does no I/O }
            - { pkg: crypto/rand, desc: a rule is handed what is random }
            - { pkg: seckill/internal/platform/store, desc: a rule is handed its rows and the time }
        platform:
          list-mode: lax
          files: ["${config-path}/internal/platform/**", "!$test"]
          allow: [seckill/internal/platform, seckill/ent]
          deny: [{ pkg: seckill }]
        checker:
          list-mode: lax
          files: ["${config-path}/test/check/**"]
          allow: [seckill/test/check]
          deny: [{ pkg: seckill, desc: a checker that shared the product's code would share its mistakes }]
