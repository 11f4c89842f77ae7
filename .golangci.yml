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
            - github.com/dealverify/dealverify/internal/version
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
        below-checker:
          list-mode: lax
          files:
            - "${base-path}/internal/**"
            - "!${base-path}/internal/loop/*"
            - "!${base-path}/internal/render/**"
            - "!${base-path}/internal/testkit/**"
            - "!$test"
          deny:
            - {pkg: github.com/dealverify/dealverify/checker, desc: *why}
        loop:
          list-mode: lax
          files:
            - "${base-path}/internal/loop/*"
            - "!$test"
          deny:
            - {pkg: github.com/dealverify/dealverify/checker/, desc: *why}
        below-render:
          list-mode: lax
          files:
            - "${base-path}/checker/**"
            - "${base-path}/internal/**"
            - "!${base-path}/internal/render/**"
            - "!${base-path}/internal/testkit/**"
            - "!$test"
          deny:
            - {pkg: github.com/dealverify/dealverify/internal/render, desc: *why}
        adapter-and-shrink:
          list-mode: lax
          files:
            - "${base-path}/checker/adapter/*"
            - "${base-path}/checker/shrink/*"
            - "!$test"
          deny:
            - {pkg: github.com/dealverify/dealverify/checker/, desc: *why}
        finders:
          list-mode: lax
          files:
            - "${base-path}/checker/{conformance,explore,incentives,linearize,search}/*"
            - "!$test"
          deny:
            - {pkg: github.com/dealverify/dealverify/checker/, desc: *why}
          allow:
            - github.com/dealverify/dealverify/checker/adapter
            - github.com/dealverify/dealverify/checker/shrink
            - github.com/dealverify/dealverify/checker/internal
            - github.com/dealverify/dealverify/checker/conformance/internal
        no-engine:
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
            - github.com/dealverify/dealverify/internal/jobs
            - github.com/dealverify/dealverify/internal/llm
            - github.com/dealverify/dealverify/internal/prompt
            - github.com/dealverify/dealverify/internal/stats
            - github.com/dealverify/dealverify/internal/strategy
            - github.com/dealverify/dealverify/internal/textfile
        command-parts:
          list-mode: lax
          files:
            - "${base-path}/cmd/verify/internal/**"
            - "!$test"
          deny:
            - {pkg: github.com/dealverify/dealverify/cmd/verify/internal/, desc: *why}
          allow:
            - github.com/dealverify/dealverify/cmd/verify/internal/memory
            - github.com/dealverify/dealverify/cmd/verify/internal/ruleset
            - github.com/dealverify/dealverify/cmd/verify/internal/save
            - github.com/dealverify/dealverify/cmd/verify/internal/stream
            - github.com/dealverify/dealverify/cmd/verify/internal/targets
            - github.com/dealverify/dealverify/cmd/verify/internal/terminal
        command-basics:
          list-mode: lax
          files:
            - "${base-path}/cmd/verify/internal/{clock,flagvalue,guard,memory,stream,ruleset,targets,terminal,usage}/*"
            - "!$test"
          deny:
            - {pkg: github.com/dealverify/dealverify/cmd/verify/internal/, desc: *why}
        flags:
          list-mode: lax
          files:
            - "$all"
            - "!${base-path}/cmd/verify/*.go"
            - "!${base-path}/cmd/verify/internal/{guard,usage}/*"
            - "!$test"
          deny:
            - {pkg: github.com/spf13, desc: *why}
        testkit:
          list-mode: lax
          files:
            - "$all"
            - "!${base-path}/internal/testkit/**"
            - "!$test"
          deny:
            - {pkg: github.com/dealverify/dealverify/internal/testkit, desc: *why}
        rapid:
          list-mode: lax
          files:
            - "$all"
            - "!${base-path}/{generators,props}/*"
            - "!${base-path}/internal/testkit/**"
            - "!${base-path}/checker/conformance/internal/generate/*"
            - "!$test"
          deny:
            - {pkg: pgregory.net/rapid, desc: *why}
            - {pkg: github.com/dealverify/dealverify/generators, desc: *why}
            - {pkg: github.com/dealverify/dealverify/props, desc: *why}
        testing:
          list-mode: lax
          files:
            - "$all"
            - "!${base-path}/props/*"
            - "!${base-path}/internal/testkit/**"
            - "!${base-path}/checker/conformance/gotest.go"
            - "!$test"
          deny:
            - {pkg: testing, desc: *why}
            - {pkg: github.com/stretchr/testify, desc: *why}
  exclusions:
    presets:
      - std-error-handling

formatters:
  enable:
    - gofmt
