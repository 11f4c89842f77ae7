version: "2"

run:
  relative-path-mode: gomod

linters:
  default: standard
  enable:
    - depguard
    - errorlint
    - misspell
    - revive
    - unconvert
  settings:
    depguard:
      rules:
        protocol:
          list-mode: lax
          files: ["${base-path}/protocol/*", "!$test"]
          deny: [{pkg: "github.com/dealverify/dealverify", desc: &why "see docs/architecture.md"}]
        model-and-engine:
          list-mode: lax
          files: ["${base-path}/model/*", "${base-path}/impl/*.go", "${base-path}/internal/monitor/*", "!$test"]
          deny: [{pkg: "github.com/dealverify/dealverify", desc: *why}]
          allow:
            - github.com/dealverify/dealverify/protocol
        service:
          list-mode: lax
          files: ["${base-path}/impl/store/*", "${base-path}/impl/server/*", "!$test"]
          deny: [{pkg: "github.com/dealverify/dealverify", desc: *why}]
          allow:
            - github.com/dealverify/dealverify/protocol
            - github.com/dealverify/dealverify/impl
        traces:
          list-mode: lax
          files: ["${base-path}/traces/*", "!$test"]
          deny: [{pkg: "github.com/dealverify/dealverify", desc: *why}]
          allow:
            - github.com/dealverify/dealverify/protocol
            - github.com/dealverify/dealverify/internal/textfile
        generators:
          list-mode: lax
          files: ["${base-path}/generators/*", "${base-path}/internal/generators/*", "!$test"]
          deny: [{pkg: "github.com/dealverify/dealverify", desc: *why}]
          allow:
            - github.com/dealverify/dealverify/protocol
            - github.com/dealverify/dealverify/model
            - github.com/dealverify/dealverify/internal/tree
            - github.com/dealverify/dealverify/internal/generators
        custom:
          list-mode: lax
          files: ["${base-path}/custom/**", "!$test"]
          deny: [{pkg: "github.com/dealverify/dealverify", desc: *why}]
          allow:
            - github.com/dealverify/dealverify/protocol
            - github.com/dealverify/dealverify/model
            - github.com/dealverify/dealverify/custom
            - github.com/dealverify/dealverify/internal/monitor
            - github.com/dealverify/dealverify/internal/textfile
        checker:
          list-mode: lax
          files: ["${base-path}/checker/*.go", "!$test"]
          deny:
            - {pkg: github.com/dealverify/dealverify/checker/, desc: *why}
        finders:
          list-mode: lax
          files: ["${base-path}/checker/**", "${base-path}/props/*", "${base-path}/internal/**", "!$test"]
          deny:
            - {pkg: github.com/dealverify/dealverify/impl, desc: *why}
            - {pkg: github.com/dealverify/dealverify/props, desc: *why}
            - {pkg: github.com/dealverify/dealverify/simulation, desc: *why}
        simulation:
          list-mode: lax
          files: ["${base-path}/simulation/**", "!$test"]
          deny: [{pkg: "github.com/dealverify/dealverify", desc: *why}]
          allow:
            - github.com/dealverify/dealverify/protocol
            - github.com/dealverify/dealverify/model
            - github.com/dealverify/dealverify/traces
            - github.com/dealverify/dealverify/checker$
            - github.com/dealverify/dealverify/internal/child
            - github.com/dealverify/dealverify/internal/describe
            - github.com/dealverify/dealverify/internal/textfile
        test-support:
          list-mode: lax
          files: ["!$test", "!${base-path}/internal/testkit/crosscheck/*", "!${base-path}/internal/testkit/mutant/bench/*"]
          deny:
            - {pkg: github.com/dealverify/dealverify/internal/testkit/crosscheck, desc: *why}
            - {pkg: github.com/dealverify/dealverify/internal/testkit/sample, desc: *why}
            - {pkg: github.com/dealverify/dealverify/internal/testkit/testenv, desc: *why}
  exclusions:
    presets:
      - std-error-handling

formatters:
  enable:
    - gofmt
