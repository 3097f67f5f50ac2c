version: "2"

run:
  build-tags: [cloud, docker, oracle, postgres]
  allow-parallel-runners: true

linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - gocognit
    - gocritic
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    gocognit:
      min-complexity: 30
    nolintlint:
      require-explanation: true
      require-specific: true
    errcheck:
      exclude-functions:
        # A failed write to a terminal has nowhere to be reported.
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
        # These return a diagnostic that is recorded already, for more to be added to it.
        - (*github.com/stackc/stackc/compiler/diag.Diagnostic).WithHint
        - (*github.com/stackc/stackc/compiler/diag.Diagnostic).WithHeatHint
        - (*github.com/stackc/stackc/compiler/diag.Diagnostic).WithRelated
        - (*github.com/stackc/stackc/compiler/diag.List).Add
        - (*github.com/stackc/stackc/compiler/diag.List).Errorf
        - (*github.com/stackc/stackc/compiler/diag.List).Warnf
    # Imports run one way: cmd, stdlib, runtime, compiler.
    depguard:
      rules:
        compiler:
          files: ["**/compiler/**"]
          deny:
            - { pkg: github.com/stackc/stackc/runtime, desc: the compiler knows nothing of state or clouds }
            - { pkg: github.com/stackc/stackc/stdlib, desc: the compiler gets functions and types through its Env }
            - { pkg: github.com/stackc/stackc/cmd, desc: the compiler knows nothing of terminals }
        runtime:
          files: ["**/runtime/**"]
          deny:
            - { pkg: github.com/stackc/stackc/stdlib, desc: the runtime knows no resource type }
            - { pkg: github.com/stackc/stackc/cmd, desc: the runtime knows nothing of terminals }
        stdlib:
          files: ["**/stdlib/**"]
          deny:
            - { pkg: github.com/stackc/stackc/cmd, desc: the standard library knows nothing of terminals }
        simulator:
          files: ["**/stdlib/sim/**"]
          list-mode: lax
          allow: [github.com/stackc/stackc/stdlib/sim]
          deny:
            - { pkg: github.com/stackc/stackc, desc: the simulator shares no code with the client that it tests }

formatters:
  enable: [gofmt, goimports]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
