version: "2"

run:
  build-tags: [nodynamic, qemu, guest, proof]

linters:
  default: standard
  enable:
    - asciicheck
    - bidichk
    - bodyclose
    - copyloopvar
    - dupl
    - durationcheck
    - errname
    - errorlint
    - exptostd
    - fatcontext
    - gocheckcompilerdirectives
    - gochecknoinits
    - gocognit
    - gocritic
    - intrange
    - makezero
    - mirror
    - misspell
    - modernize
    - nilerr
    - nilnesserr
    - nolintlint
    - nosprintfhostport
    - reassign
    - revive
    - sloglint
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    errcheck:
      # Failing to print a message leaves nowhere to report it.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    gocognit:
      min-complexity: 30
    misspell:
      ignore-rules: [mosquitto]
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    generated: strict
    rules:
      # The generator builds a few kilobytes of text, once.
      - linters: [modernize]
        path: internal/kernel/gen/
        text: stringsbuilder
      # Closing what was only read, and clearing up, cannot lose anything.
      - linters: [errcheck]
        source: '^\s*defer .*(Close|Remove|RemoveAll|Cleanup|Rollback)\('

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [edged]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
